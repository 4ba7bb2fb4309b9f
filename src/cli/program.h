#pragma once

#include <optional>

#include "cli/command.h"
#include "cli/common_options.h"
#include "engine/database.h"
#include "engine/session.h"
#include "render/row_source.h"

namespace lakelet::cli {

// What a running command has to work with. To print anything but rows, see console.h.
class Program {
 public:
  explicit Program(CommonOptions options) : options_(std::move(options)) {}

  // Runs a command, and reports its failure.
  ExitStatus Run(const Action& action);

  const CommonOptions& Options() const { return options_; }

  // What --threads says, or else the number of cores.
  size_t Threads() const;

  // The engine starts on first use, so a command that needs none does not wait for it.
  engine::Database& Database();
  engine::Session& Session();

  // Prints a query's result or `render::Rows` to standard output, as --format says.
  void Print(render::RowSource& rows) const;

 private:
  CommonOptions options_;
  std::optional<engine::Database> database_;
  std::optional<engine::Session> session_;
};

}  // namespace lakelet::cli
