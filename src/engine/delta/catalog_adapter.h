#pragma once

#include <string>

#include "engine/internal/duckdb.h"

// Shows the catalog to DuckDB, for reading. Changes never pass through DuckDB's catalog: see
// statements.h.
namespace lakelet::engine {

// Attaches `main` and `delta`, and reads no file.
void RegisterCatalogs(duckdb::DatabaseInstance& database, const std::string& home);

// Makes `main.default` a session's current schema.
void UseDefaultSchema(duckdb::ClientContext& context);

// Attaches and detaches catalogs until DuckDB has those that the home folder has.
void SyncCatalogs(duckdb::ClientContext& context);

}  // namespace lakelet::engine
