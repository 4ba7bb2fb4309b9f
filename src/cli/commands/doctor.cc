#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/table_upkeep.h"
#include "operations/upkeep_text.h"
#include "render/escape.h"
#include "render/rows.h"

namespace lakelet::cli {
namespace {

render::Cell ListCell(const std::vector<std::string>& json) {
  const std::string list = fmt::format("[{}]", fmt::join(json, ","));
  return {list, list};
}

render::Rows AsRow(const std::string& root, const delta::Health& health,
                   const std::vector<operations::Remedy>& remedies) {
  std::vector<render::Column> columns = {{"path", "VARCHAR"}};
  std::vector<render::Cell> cells = {root};
  for (const auto& [name, figure] : health.Figures()) {
    columns.push_back({name, "BIGINT", true});
    cells.push_back(figure ? render::Cell(*figure) : render::Cell());
  }
  std::vector<std::string> sizes;
  for (const delta::Tally& tally : health.by_size) {
    delta::JsonObject size;
    size.Text("size", operations::SizeClassText(sizes.size()));
    sizes.push_back(size.Number("files", tally.files).Number("bytes", tally.bytes).Json());
  }
  std::vector<std::string> problems;
  for (const delta::Damage& each : health.damage)
    problems.push_back(render::JsonString(each.problem));
  std::vector<std::string> commands;
  for (const auto& remedy : remedies) commands.push_back(render::JsonString(remedy.command));
  columns.insert(columns.end(), {{"file_sizes"}, {"damage"}, {"commands"}});
  cells.insert(cells.end(), {ListCell(sizes), ListCell(problems), ListCell(commands)});
  render::Rows rows(std::move(columns));
  rows.Add(std::move(cells));
  return rows;
}

ExitStatus Run(Program& program, const std::string& name) {
  const auto [table, host] = OpenForUpkeep(program, name);
  const delta::Health health = CheckHealth(*table, host);
  program.Watcher().SetProgress(std::nullopt);
  const std::vector<operations::Remedy> remedies =
      operations::RemediesFor(health, name, program.Options().database.home);
  if (program.Options().format == render::Format::kTable) {
    WriteOutput(DescribeHealth(table->Root(), health, remedies));
  } else {
    render::Rows rows = AsRow(table->Root(), health, remedies);
    program.Print(rows);
  }
  return health.damage.empty() ? ExitStatus::kDone : ExitStatus::kFailed;
}

}  // namespace

void AddDoctor(Command program) {
  const Command command =
      program.Subcommand("doctor", "Examine a Delta table's files and log, and say what would help",
                         {"lakelet doctor ./orders", "lakelet doctor sales.orders --format json"});
  auto& table = command.Keep<std::string>();
  command.Add("TABLE", table, "A name in the catalog, or a path").Required();
  command.OnRun([&table](Program& running) { return Run(running, table); });
}

}  // namespace lakelet::cli
