#include <chrono>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/host_process.h"
#include "cli/program.h"
#include "cli/signals.h"
#include "engine/folders.h"
#include "server/server.h"
#include "storage/scratch_folder.h"

namespace lakelet::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  server::Options options;
  std::optional<std::string> token;
  uint64_t port = 8000;
  uint64_t keep_results = 3600;
  bool lab = false;
  std::optional<uint64_t> lab_port;
  std::optional<std::string> notebooks;
};

// The notebooks are the user's work, so they stay in the lasting home even under --ephemeral.
std::vector<std::string> LabArguments(Program& program, const Arguments& arguments) {
  const std::string home = engine::WithDefaultFolders(program.Options().database).home;
  const char* usual_port = arguments.port == 0 ? "0" : "";
  return {"lab", fs::absolute(arguments.notebooks.value_or(home + "/notebooks")),
          arguments.lab_port ? std::to_string(*arguments.lab_port) : usual_port};
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  server::Options options = arguments.options;
  if (options.ephemeral && !program.Options().database.home.empty())
    throw Error(ErrorKind::kUsage, "--ephemeral uses a temporary home, so it takes no --home");
  if (arguments.token == "") throw Error(ErrorKind::kUsage, "The token cannot be empty");
  if (!arguments.lab && (arguments.lab_port || arguments.notebooks))
    throw Error(ErrorKind::kUsage, "--lab-port and --notebooks go with --lab");
  options.token = arguments.token.value_or("");
  options.port = arguments.port;
  options.keep_results_seconds = arguments.keep_results;
  options.dialect = program.Options().dialect.value_or(engine::Dialect::kDatabricks);
  options.database = engine::WithDefaultFolders(program.Options().database);

  const storage::ScratchFolder scratch(options.database.temp_dir);
  const fs::path& temporary = scratch.Path();
  options.database.temp_dir = temporary;
  if (options.ephemeral) options.database.home = temporary / "home";

  program.Watcher().AllowTimeToStop(std::chrono::seconds(10));
  server::Server server(options);
  // A token that the user gave is not repeated, since this may go to a log.
  WriteOutput(fmt::format(
      "# Lakelet is serving on {0}\nexport DATABRICKS_HOST={0}\nexport DATABRICKS_TOKEN={1}\n",
      UrlOf(server.InUse()), arguments.token ? "'<what --token gave>'" : server.InUse().token));
  WriteMessage(fmt::format("Its home is '{}'{}. Ctrl-C stops it", options.database.home,
                           options.ephemeral ? ", which is deleted at the end" : ""));
  std::optional<HostProcess> lab;
  if (arguments.lab)
    lab.emplace(temporary, LabArguments(program, arguments), ClientVariables(server.InUse()));
  for (int ticks = 1; StopSignal() == 0; ++ticks) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (ticks % 10 == 0) server.Tidy();
    const std::optional<int> status = lab ? lab->Poll({}) : std::nullopt;
    if (status == 0) lab.reset();  // shut down from its own menu
    if (status > 0) throw Error(ErrorKind::kIo, "JupyterLab has failed, as it says above");
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddServe(Command program) {
  const Command command = program.Subcommand(
      "serve", "Serve the Databricks APIs on this machine",
      {"lakelet serve", "lakelet serve --lab", "lakelet serve --port 0 --ephemeral --no-auth"});
  auto& arguments = command.Keep<Arguments>();
  server::Options& options = arguments.options;
  command.Add("--port", arguments.port, "The port, or 0 for any that is free").Between(0, 65535);
  command.Add("--host", options.host, "The address to listen on").ValueName("ADDRESS");
  command.Add("--allow-host", options.allowed_hosts, "Also answer to this name of the machine")
      .ValueName("NAME");
  const Option token =
      command.Add("--token", arguments.token, "The token (default: one that the home keeps)");
  command.Flag("--no-auth", options.no_auth, "Take any token or none, on loopback only")
      .Excludes(token);
  command.Flag("--ephemeral", options.ephemeral, "Use a temporary home, which clients can reset");
  command.Add("--keep-results", arguments.keep_results, "How long a result can be fetched")
      .Between(1, 86'400)
      .ValueName("SECONDS");
  command.Add("--spark-master", options.spark_master, "Send tasks' Spark work to this cluster")
      .ValueName("URL");
  command.Flag("--lab", arguments.lab, "Also start JupyterLab, with example notebooks");
  command.Add("--lab-port", arguments.lab_port, "Its port (default: 8888, or any that is free)")
      .Between(0, 65535);
  command.Add("--notebooks", arguments.notebooks, "Its folder (default: notebooks, in the home)")
      .ValueName("FOLDER");
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
