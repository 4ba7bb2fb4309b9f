#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The table function that gives the rows of CSV files.
duckdb::TableFunction ReadCsvFunction(const char* name);

// Makes `COPY … FROM` use it.
void ReadCsvForCopy(duckdb::CopyFunction& copy);

}  // namespace lakelet::engine
