#pragma once

#include <span>

#include "cli/command.h"
#include "cli/common_options.h"

namespace lakelet::cli {

struct Invocation {
  CommonOptions options;
  Action action;  // the chosen command, or one that prints help or reports wrong usage
};

Invocation ParseCommandLine(int argc, char** argv, std::span<void (*const)(Command)> commands);

}  // namespace lakelet::cli
