#pragma once

#include <duckdb/main/statement_iterator.hpp>
#include <string>
#include <string_view>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Parses a statement at a time, so that one can change how the next is read. Throws Error.
class Script {
 public:
  Script(duckdb::ClientContext& context, std::string_view sql);

  // Returns null after the last statement.
  duckdb::unique_ptr<duckdb::SQLStatement> Next();

  bool HasMore() { return statements_.HasMore(); }

  // Where the statement last returned starts, counting from 1.
  size_t Line() const;

 private:
  duckdb::ClientContext& context_;
  std::string sql_;
  duckdb::StatementIterator statements_;
  bool needs_additions_;
  size_t start_ = 0;  // of the statement last returned
  size_t end_ = 0;
};

}  // namespace lakelet::engine
