#pragma once

#include "cli/program.h"

namespace lakelet::cli {

// Reads statements from the terminal and runs them, until Ctrl-D or `.quit`.
void RunShell(Program& program);

}  // namespace lakelet::cli
