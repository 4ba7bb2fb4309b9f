#include "cli/commands.h"
#include "cli/host_process.h"
#include "cli/program.h"
#include "cli/signals.h"
#include "engine/folders.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  std::string part;
  std::string delta;
};

ExitStatus Run(Program& program, const Arguments& arguments) {
  program.Watcher().AllowTimeToStop(std::chrono::seconds(10));
  HostProcess host(engine::WithDefaultFolders(program.Options().database).temp_dir,
                   {"setup", arguments.part, arguments.delta});
  while (true) {
    ThrowIfStopped();
    if (const std::optional<int> status = host.Poll(std::chrono::milliseconds(50)))
      return *status == 0 ? ExitStatus::kDone : ExitStatus::kFailed;
  }
}

}  // namespace

void AddSetup(Command program) {
  const Command command = program.Subcommand(
      "setup", "Fetch Spark or JupyterLab ahead of their first use",
      {"lakelet setup spark", "lakelet setup spark --delta io.delta:delta-spark_2.12:3.2.1",
       "lakelet setup lab"});
  auto& arguments = command.Keep<Arguments>();
  command.Add("PART", arguments.part, "What to fetch").Required().OneOf({"spark", "lab"});
  command.Add("--delta", arguments.delta, "Another Delta Lake than the default, with its Spark")
      .ValueName("COORDINATES");
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
