#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/error.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "operations/file_functions.h"
#include "operations/file_host.h"
#include "render/escape.h"
#include "storage/scratch_folder.h"

namespace lakelet::cli {
namespace {

constexpr size_t kTableRowsOnATerminal = 40;
constexpr size_t kTableRowsElsewhere = 1000;

}  // namespace

void Program::RunAndExit(const Action& action) {
  ExitStatus status = Reporting(action);
  watcher_.Watch(nullptr);
  watcher_.SetProgress(std::nullopt);
  session_.reset();
  if (database_) {
    status = Reporting([status](Program& program) {
      program.database_->CloseForExit();
      return status;
    });
  }
  storage::ScratchFolder::RemoveAll();
  watcher_.EraseProgress();
  if (StopSignal() != 0 && status != ExitStatus::kDone) DieOf(StopSignal());
  // Destructors would only free memory, which takes a tenth of a short run.
  std::fflush(stdout);
  std::_Exit(static_cast<int>(status));
}

ExitStatus Program::Reporting(const Action& action) {
  try {
    return action(*this);
  } catch (const std::exception& exception) {
    if (StopSignal() == 0) WriteMessage(exception.what());
    const auto* error = dynamic_cast<const Error*>(&exception);
    return error != nullptr && error->Kind() == ErrorKind::kUsage ? ExitStatus::kUsage
                                                                  : ExitStatus::kFailed;
  }
}

size_t Program::Threads() const {
  if (options_.database.threads != 0) return options_.database.threads;
  return std::max(1U, std::thread::hardware_concurrency());
}

engine::Database& Program::Database() {
  if (!database_) {
    operations::AddFileFunctions(database_.emplace(options_.database));
  }
  return *database_;
}

engine::Session& Program::Session(bool for_users_sql) {
  if (!session_) {
    const engine::SessionOptions options{
        .dialect = for_users_sql && options_.dialect ? *options_.dialect : engine::Dialect::kDuckDb,
        // A command's own statements may each give the same notice.
        .on_notice = for_users_sql ? WriteMessage : operations::WithoutRepeats(WriteMessage),
        .track_progress = CanShowStatus()};
    watcher_.Watch(&session_.emplace(Database(), options));
  }
  ThrowIfStopped();
  return *session_;
}

void Program::PrintResult(engine::Result& result) const {
  if (result.IsPlan() && options_.format == render::Format::kTable) {
    for (const engine::Result::TextRow& row : result.ReadAll()) {
      const std::string plan = render::Printable(row.back().value_or(""));
      WriteOutput(plan.ends_with('\n') ? plan : plan + "\n");
    }
  } else if (result.ReturnsRows()) {
    Print(result);
  }
}

void Program::Print(render::RowSource& rows) const {
  const std::optional<size_t> width = TerminalWidth(STDOUT_FILENO);
  render::Write(
      rows,
      {.format = options_.format,
       .threads = Threads(),
       .max_rows = options_.max_rows.value_or(width ? kTableRowsOnATerminal : kTableRowsElsewhere),
       .max_width = width.value_or(render::kUnlimited)},
      WriteOutput);
}

}  // namespace lakelet::cli
