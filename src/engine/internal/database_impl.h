#pragma once

#include <memory>

#include "engine/database.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

struct Database::Impl {
  DatabaseOptions options;
  std::unique_ptr<duckdb::DuckDB> duckdb;
};

}  // namespace lakelet::engine
