#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/watcher.h"
#include "engine/database.h"
#include "engine/session.h"
#include "render/row_source.h"

namespace lakelet::cli {

// What a running command has to work with. To print anything but rows, see console.h. SQL in the
// program's session shows its progress and stops at Ctrl-C. Other long work calls `SetProgress` on
// the watcher, and `ThrowIfStopped` from signals.h.
class Program {
 public:
  explicit Program(CommonOptions options) : options_(std::move(options)) {}

  // Runs a command, reports its failure, closes the engine and ends the process, by the signal if
  // one cut the command short. The destructors of static objects do not run.
  [[noreturn]] void RunAndExit(const Action& action);

  const CommonOptions& Options() const { return options_; }
  cli::Watcher& Watcher() { return watcher_; }

  // What --threads says, or else the number of cores.
  size_t Threads() const;

  // The engine starts on first use, so a command that needs none does not wait for it.
  engine::Database& Database();
  // The SQL that commands make up is always DuckDB's, whatever --dialect says.
  engine::Session& Session(bool for_users_sql = false);

  // Prints a query's result or `render::Rows` to standard output, as --format says.
  void Print(render::RowSource& rows) const;

  // The same, but prints nothing for a statement without rows, and a plan as it is drawn.
  void PrintResult(engine::Result& result) const;

  // Changes --format and --max-rows, for a shell.
  void SetFormat(render::Format format) { options_.format = format; }
  void SetMaxRows(uint64_t rows) { options_.max_rows = rows; }

 private:
  ExitStatus Reporting(const Action& action);

  CommonOptions options_;
  cli::Watcher watcher_;
  std::optional<engine::Database> database_;
  std::optional<engine::Session> session_;
};

}  // namespace lakelet::cli
