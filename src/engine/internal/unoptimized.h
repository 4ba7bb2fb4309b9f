#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// While it lasts, DuckDB's optimizer is off if the statement only selects a row of constants, as
// clients do to test a connection or to ask for the current schema. It has nothing to improve
// there, and would take a third of the time.
class UnoptimizedIfConstant {
 public:
  UnoptimizedIfConstant(duckdb::ClientContext& context, const duckdb::SQLStatement& statement);
  UnoptimizedIfConstant(const UnoptimizedIfConstant&) = delete;
  UnoptimizedIfConstant& operator=(const UnoptimizedIfConstant&) = delete;
  ~UnoptimizedIfConstant();

 private:
  duckdb::LocalUserSettings* changed_ = nullptr;
};

}  // namespace lakelet::engine
