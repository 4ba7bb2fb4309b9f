#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = lakelet::cli;
  const cli::Invocation invocation = cli::ParseCommandLine(argc, argv, cli::kCommands);
  try {
    cli::Program(invocation.options).RunAndExit(invocation.action);
  } catch (const std::exception& failure) {  // to start, for want of a thread or a descriptor
    cli::WriteMessage(failure.what());
    return static_cast<int>(cli::ExitStatus::kFailed);
  }
}
