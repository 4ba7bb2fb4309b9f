#include "operations/optimize.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/program.h"

namespace lakelet::cli {
namespace {

ExitStatus Run(Program& program, const operations::OptimizeRequest& request) {
  engine::Result result = program.Session().Execute(OptimizeSql(request));
  if (program.Options().format == render::Format::kTable) {
    WriteOutput(DescribeOptimize(request, result));
  } else {
    program.Print(result);
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddOptimize(Command program) {
  const Command command = program.Subcommand(
      "optimize", "Merge the small files of a Delta table, or order its rows",
      {"lakelet optimize ./orders",
       "lakelet optimize sales.orders --where \"region = 'west'\" --zorder-by customer,day"});
  auto& request = command.Keep<operations::OptimizeRequest>();
  command.Add("TABLE", request.table, "A name in the catalog, or a path").Required();
  command.Add("--where", request.where, "Only the partitions that meet a condition")
      .ValueName("SQL");
  const Option zorder = command
                            .Add("--zorder-by,--zorder", request.zorder_by,
                                 "Order the rows so that filters on these columns skip files")
                            .ValueName("COLUMNS");
  const Option full =
      command.Flag("--full", request.full, "Also recluster files that were clustered otherwise");
  command
      .Flag("--purge", request.purge, "Only rewrite the files with deleted rows or dropped columns")
      .Excludes(zorder)
      .Excludes(full);
  command.Flag("--dry-run", request.dry_run, "Say what would be rewritten, and change nothing");
  command.OnRun([&request](Program& running) { return Run(running, request); });
}

}  // namespace lakelet::cli
