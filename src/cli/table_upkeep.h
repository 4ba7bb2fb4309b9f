#pragma once

#include <string>

#include "cli/program.h"
#include "engine/table_upkeep.h"

namespace lakelet::cli {

// A table by its name or path. Work on it draws the progress bar, and stops at Ctrl-C.
engine::TableUpkeep OpenForUpkeep(Program& program, const std::string& table);

}  // namespace lakelet::cli
