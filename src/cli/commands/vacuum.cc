#include "delta/vacuum.h"

#include <unistd.h>

#include <iostream>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "cli/table_upkeep.h"
#include "delta/log_upkeep.h"
#include "delta/text.h"
#include "operations/upkeep_text.h"
#include "render/escape.h"
#include "render/rows.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  std::string table;
  std::optional<uint64_t> retain_hours;
  bool dry_run = false;
  bool lite = false;
  bool force = false;
  bool yes = false;
};

bool IsForPeople(const Program& program) {
  return program.Options().format == render::Format::kTable;
}

void ListFiles(const Program& program, const delta::VacuumPlan& plan) {
  render::Rows rows({{"path", "VARCHAR"}, {"size", "BIGINT", true}});
  std::string text;
  for (const delta::TableFile& file : plan.doomed) {
    rows.Add({file.path, file.Size()});
    text += render::PrintableLine(file.path) + '\n';
  }
  IsForPeople(program) ? WriteOutput(text) : program.Print(rows);
}

// Throws unless the user agrees.
void Ask(const delta::VacuumPlan& plan) {
  if (isatty(STDIN_FILENO) == 0) {
    throw Error(ErrorKind::kQuery, "Nothing was deleted. With no terminal to ask at, add --yes");
  }
  const std::string question =
      fmt::format("Delete {} for good? [y/N] ", operations::TallyText(plan.Doomed()));
  WriteAll(STDERR_FILENO, question, "standard error");
  std::string answer;
  std::getline(std::cin, answer);
  ThrowIfStopped();
  if (!delta::SameName(answer, "y") && !delta::SameName(answer, "yes")) {
    throw Error(ErrorKind::kQuery, "Nothing was deleted");
  }
}

void Report(const Program& program, const delta::VacuumPlan& plan, const delta::Tally& deleted) {
  if (IsForPeople(program)) {
    if (!plan.doomed.empty()) WriteOutput("Deleted " + operations::TallyText(deleted) + ".\n");
    return;
  }
  render::Rows rows({{"path", "VARCHAR"},
                     {"deleted_files", "BIGINT", true},
                     {"deleted_bytes", "BIGINT", true},
                     {"oldest_readable_version", "BIGINT", true}});
  rows.Add({plan.inventory.snapshot->root, deleted.files, deleted.bytes,
            plan.LostAfterwards().OldestReadable()});
  program.Print(rows);
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  const auto [table, host] = OpenForUpkeep(program, arguments.table);
  const delta::VacuumOptions options{.retain_hours = arguments.retain_hours,
                                     .lite = arguments.lite,
                                     .check_retention = !arguments.force};
  delta::VacuumPlan plan = PlanVacuum(*table, options, host);
  program.Watcher().SetProgress(std::nullopt);
  if (arguments.dry_run) ListFiles(program, plan);
  const std::string price = operations::DescribePrice(plan);
  IsForPeople(program) ? WriteOutput(price) : WriteMessage(price.substr(0, price.size() - 1));
  if (arguments.dry_run) return ExitStatus::kDone;

  if (!plan.doomed.empty() && !arguments.yes) {
    Ask(plan);
    // The table may have changed while the question stood.
    const delta::VacuumPlan agreed = std::exchange(plan, PlanVacuum(*table, options, host));
    plan.LimitTo(agreed);
  }
  delta::Tally deleted;
  if (plan.doomed.empty()) {
    CheckpointIfBehind(*table);
  } else {
    deleted = Vacuum(table, plan, host);
  }
  program.Watcher().SetProgress(std::nullopt);
  Report(program, plan, deleted);
  return ExitStatus::kDone;
}

}  // namespace

void AddVacuum(Command program) {
  const Command command = program.Subcommand(
      "vacuum", "Delete the files that a Delta table no longer needs, after stating the price",
      {"lakelet vacuum ./orders --dry-run",
       "lakelet vacuum sales.orders --retain-hours 720 --yes"});
  auto& arguments = command.Keep<Arguments>();
  command.Add("TABLE", arguments.table, "A name in the catalog, or a path").Required();
  command
      .Add("--retain-hours,--retain", arguments.retain_hours,
           "How much history to keep, if not the table's own retention")
      .ValueName("HOURS");
  command.Flag("--dry-run", arguments.dry_run, "List the files and the price, and delete nothing");
  command.Flag("--lite", arguments.lite, "Leave alone the files that no commit names");
  command.Flag("--force", arguments.force, "Allow less history than the table's retention");
  command.Flag("-y,--yes", arguments.yes, "Do not ask");
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
