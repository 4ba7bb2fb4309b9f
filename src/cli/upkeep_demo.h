#pragma once

#include <string>

#include "cli/program.h"

namespace lakelet::cli {

// Makes a Delta table in the new folder `root`, and shows what each step of upkeep does to it.
void ShowUpkeepCycle(Program& program, const std::string& root);

}  // namespace lakelet::cli
