#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Puts Lakelet's CSV scanner in the place of DuckDB's, and adds the plan rules that go with it.
void RegisterCsv(duckdb::DatabaseInstance& database);

}  // namespace lakelet::engine
