#pragma once

#include <duckdb/planner/operator/logical_copy_to_file.hpp>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// DuckDB quotes only for a reader that is told the dialect. Unless the user has chosen how to
// quote, this has a COPY to CSV also quote what would be detected as another dialect.
void QuoteToReadBack(duckdb::Binder& binder, duckdb::LogicalCopyToFile& copy);

}  // namespace lakelet::engine
