#pragma once

#include <string>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// One file's column, or a part of it.
struct FileColumn {
  std::string file;
  std::string name;
  duckdb::LogicalType type;
  const duckdb::BaseStatistics* statistics = nullptr;  // if the file has any
};

// Takes the type that DuckDB chose for a column of several files, and returns it, or a wider one,
// such that it holds every value of this file's. If there is none, throws naming file and column.
duckdb::LogicalType WidenToHold(const duckdb::LogicalType& common, const FileColumn& column);

// Whether widening this type may lose digits, so that `WidenToHold` needs statistics.
bool HasLongIntegers(const duckdb::LogicalType& type);

}  // namespace lakelet::engine
