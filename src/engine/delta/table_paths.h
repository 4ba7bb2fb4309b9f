#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The other ways to write delta.`path` in a query: FROM 'path', and DuckDB's delta_scan('path').
void RegisterTablePaths(duckdb::DatabaseInstance& database);

}  // namespace lakelet::engine
