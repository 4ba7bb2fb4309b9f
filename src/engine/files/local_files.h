#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// This machine's files, as DuckDB sees them. What a statement reads goes through checked_reads.h,
// and what it writes through outputs.h.
duckdb::unique_ptr<duckdb::FileSystem> MakeLocalFiles();

}  // namespace lakelet::engine
