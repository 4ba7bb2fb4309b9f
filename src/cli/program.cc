#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "render/escape.h"

namespace lakelet::cli {
namespace {

constexpr size_t kTableRowsOnATerminal = 40;
constexpr size_t kTableRowsElsewhere = 1000;

}  // namespace

ExitStatus Program::Run(const Action& action) {
  ExitStatus status = ExitStatus::kFailed;
  try {
    status = action(*this);
  } catch (const std::exception& exception) {
    const auto* error = dynamic_cast<const Error*>(&exception);
    if (error != nullptr && error->Kind() == ErrorKind::kUsage) status = ExitStatus::kUsage;
    if (StopSignal() == 0) WriteMessage(exception.what());
  }
  CloseEngine();
  if (const int signal = StopSignal(); signal != 0 && status != ExitStatus::kDone) {
    watcher_.EraseProgress();
    DieOf(signal);
  }
  return status;
}

void Program::CloseEngine() {
  watcher_.Watch(nullptr);
  session_.reset();
  database_.reset();
  spill_folder_.reset();
}

size_t Program::Threads() const {
  if (options_.database.threads != 0) return options_.database.threads;
  return std::max(1U, std::thread::hardware_concurrency());
}

engine::Database& Program::Database() {
  if (!database_) spill_folder_.emplace(database_.emplace(options_.database).SpillFolder());
  return *database_;
}

engine::Session& Program::Session() {
  if (!session_) {
    const engine::SessionOptions options{
        .dialect = options_.dialect.value_or(engine::Dialect::kDuckDb),
        .on_notice = WriteMessage,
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
