#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The table function that lists the rows which `read_csv` leaves out under `ignore_errors`.
duckdb::TableFunction CsvRejectsFunction();

}  // namespace lakelet::engine
