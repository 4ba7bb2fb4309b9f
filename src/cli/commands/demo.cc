#include <fmt/format.h>

#include <chrono>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/measurement_file.h"
#include "cli/upkeep_demo.h"
#include "engine/quote.h"
#include "render/quantity.h"
#include "storage/scratch_folder.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  uint64_t rows = 20'000'000;
};

ExitStatus Run(Program& program, const Arguments& arguments) {
  const storage::ScratchFolder scratch(program.Database().Options().temp_dir);
  const std::string folder = scratch.Path();
  const std::string path = folder + "/measurements.csv";
  WriteMeasurementFile(program, path, generate::Cities(), {.rows = arguments.rows});

  const std::string sql = fmt::format(
      "SELECT city, MIN(temp) AS min_temp, ROUND(MEAN(temp), 1) AS mean_temp, "
      "MAX(temp) AS max_temp\nFROM read_csv({})\nGROUP BY city ORDER BY city LIMIT 10;",
      engine::QuoteText(path));
  WriteMessage("\n" + sql + "\n");
  const auto start = std::chrono::steady_clock::now();
  engine::Result result = program.Session().Execute(sql);
  program.Print(result);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

  WriteMessage(
      fmt::format("Answered in {:.3f} s on {}: {:.0f} million rows a second.\n"
                  "For a billion rows, which need 14 GB of disk: lakelet demo --rows 1e9",
                  took.count(), render::Quantity(program.Database().Options().threads, "thread"),
                  static_cast<double>(arguments.rows) / 1e6 / took.count()));
  ShowUpkeepCycle(program, folder + "/orders");
  return ExitStatus::kDone;
}

}  // namespace

void AddDemo(Command program) {
  const Command command = program.Subcommand(
      "demo", "Time a query over a large CSV file, then compact and vacuum a table",
      {"lakelet demo", "lakelet demo --rows 1e9 --temp-dir /mnt/scratch"});
  auto& arguments = command.Keep<Arguments>();
  command.Add("--rows", arguments.rows, "How many rows, of about 14 bytes each")
      .Between(1, UINT64_MAX);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
