#pragma once

#include "engine/database.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Adds Lakelet's functions, catalogs and plan rules to a new database. Every process pays for this
// at its start, so an adapter puts off whatever it can until it is used.
void RegisterAdapters(duckdb::DatabaseInstance& database, const DatabaseOptions& options);

}  // namespace lakelet::engine
