#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  using namespace lakelet::cli;  // NOLINT(google-build-using-namespace)
  const Invocation invocation = ParseCommandLine(argc, argv, kCommands);
  return static_cast<int>(Program(invocation.options).Run(invocation.action));
}
