#pragma once

#include <array>

#include "cli/command.h"

namespace lakelet::cli {

// Each is in commands/, in a file of its own.
void AddCheck(Command program);
void AddDemo(Command program);
void AddDoctor(Command program);
void AddGenerate(Command program);
void AddHistory(Command program);
void AddInspect(Command program);
void AddLoad(Command program);
void AddOptimize(Command program);
void AddServe(Command program);
void AddSetup(Command program);
void AddSql(Command program);
void AddSummarize(Command program);
void AddVacuum(Command program);

// In the order of --help.
inline constexpr std::array kCommands = {
    AddSql,        //
    AddSummarize,  //
    AddInspect,    //
    AddCheck,      //
    AddLoad,       //
    AddHistory,    //
    AddOptimize,   //
    AddVacuum,     //
    AddDoctor,     //
    AddServe,      //
    AddSetup,      //
    AddGenerate,   //
    AddDemo,
};

}  // namespace lakelet::cli
