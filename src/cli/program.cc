#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "cli/console.h"

namespace lakelet::cli {
namespace {

constexpr size_t kTableRowsOnATerminal = 40;
constexpr size_t kTableRowsElsewhere = 1000;

}  // namespace

ExitStatus Program::Run(const Action& action) {
  try {
    return action(*this);
  } catch (const Error& error) {
    WriteMessage(error.what());
    return error.Kind() == ErrorKind::kUsage ? ExitStatus::kUsage : ExitStatus::kFailed;
  } catch (const std::exception& error) {
    WriteMessage(error.what());
    return ExitStatus::kFailed;
  }
}

size_t Program::Threads() const {
  if (options_.database.threads != 0) return options_.database.threads;
  return std::max(1U, std::thread::hardware_concurrency());
}

engine::Database& Program::Database() {
  return database_ ? *database_ : database_.emplace(options_.database);
}

engine::Session& Program::Session() {
  if (session_) return *session_;
  return session_.emplace(
      Database(),
      engine::SessionOptions{.dialect = options_.dialect.value_or(engine::Dialect::kDuckDb),
                             .on_notice = WriteMessage});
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
