#pragma once

#include <duckdb/planner/operator/logical_copy_to_file.hpp>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Has a COPY to Parquet use Lakelet's encoder, which is faster than DuckDB's and adds checksums.
// One with a type or an option that this encoder lacks is left as it is.
void UseOwnEncoder(duckdb::LogicalCopyToFile& copy);

}  // namespace lakelet::engine
