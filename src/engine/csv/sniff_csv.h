#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The table function that gives one row: what `read_csv` decides about a file, having read it all.
duckdb::TableFunction SniffCsvFunction();

}  // namespace lakelet::engine
