#pragma once

#include <array>

#include "cli/command.h"

namespace lakelet::cli {

// Each is in commands/, in a file of its own.
void AddSql(Command program);

// In the order of --help.
inline constexpr std::array kCommands = {
    AddSql,
};

}  // namespace lakelet::cli
