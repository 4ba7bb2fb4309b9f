#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Changes two defaults of `read_parquet` that give wrong answers in silence.
//
// Over several files DuckDB takes the columns and types of the first, so a later 2.6 becomes 3 and
// an added column vanishes. Here columns match by name, and types widen without loss or fail.
//
// It also trusts the bounds of a float column to cover NaN, which they never do.
void MakeParquetScansSafe(duckdb::DatabaseInstance& database);

}  // namespace lakelet::engine
