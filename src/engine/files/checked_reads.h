#pragma once

#include <string>

#include "engine/internal/duckdb.h"

// DuckDB opens a file several times in one query, and takes it to be the same each time and
// throughout. It also passes over Parquet's checksums.
namespace lakelet::engine {

void RegisterChecksumSetting(duckdb::DatabaseInstance& database);

// A handle that gives the bytes that the file had when the query first opened it, or else throws,
// as it does for a checksum that fails. Null unless `path` is a regular file with something in it.
duckdb::unique_ptr<duckdb::FileHandle> OpenChecked(duckdb::ClientContext& context,
                                                   const std::string& path,
                                                   const duckdb::FileOpenFlags& flags);

}  // namespace lakelet::engine
