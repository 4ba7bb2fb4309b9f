#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = lakelet::cli;
  const cli::Invocation invocation = cli::ParseCommandLine(argc, argv, cli::kCommands);
  cli::Program(invocation.options).RunAndExit(invocation.action);
}
