#include "base/error.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "operations/table_name.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  std::string table;
  std::optional<uint64_t> limit;
};

ExitStatus Run(Program& program, const Arguments& arguments) {
  // People get the columns that fit a terminal, and programs all of them.
  const bool brief = program.Options().format == render::Format::kTable;
  engine::Result history = program.Session().Execute(
      fmt::format("SELECT {} FROM (DESCRIBE HISTORY {}) LIMIT {}",
                  brief ? "version, timestamp, operation, operationMetrics" : "*",
                  operations::TableSql(arguments.table),
                  arguments.limit ? std::to_string(*arguments.limit) : "ALL"));
  program.Print(history);
  return ExitStatus::kDone;
}

}  // namespace

void AddHistory(Command program) {
  const Command command = program.Subcommand(
      "history", "List the versions of a Delta table, newest first",
      {"lakelet history ./orders", "lakelet history sales.orders --limit 5 --format json"});
  auto& arguments = command.Keep<Arguments>();
  command.Add("TABLE", arguments.table, "A name in the catalog, or a path").Required();
  command.Add("--limit", arguments.limit, "How many versions to list");
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
