#pragma once

#include <duckdb/main/statement_iterator.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "engine/databricks/dialect.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Parses a statement at a time, in the dialect that the session has by then, so that one can
// change how the next is read. Throws Error.
class Script {
 public:
  Script(duckdb::ClientContext& context, std::string_view sql) : context_(context), sql_(sql) {}

  // Moves to the next statement. False after the last.
  bool Advance();

  // Whether another follows the current one.
  bool HasMore();

  // The current statement, or null if reading it has carried it out. The `duckdb` dialect takes
  // its parameters later.
  duckdb::unique_ptr<duckdb::SQLStatement> Take(const TypedParameters& parameters = {});

  // Where the current statement starts, counting from 1.
  size_t Line() const;

 private:
  duckdb::unique_ptr<duckdb::SQLStatement> NextOfDuckDb();

  duckdb::ClientContext& context_;
  std::string sql_;
  std::optional<duckdb::StatementIterator> statements_;  // while the dialect is `duckdb`
  duckdb::unique_ptr<duckdb::SQLStatement> parsed_;
  bool needs_additions_ = false;
  size_t start_ = 0;  // of the current statement
  size_t end_ = 0;
};

}  // namespace lakelet::engine
