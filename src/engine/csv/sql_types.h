#pragma once

#include "csv/column_type.h"
#include "engine/internal/duckdb.h"

// Between the scanner's types and DuckDB's.
namespace lakelet::engine {

duckdb::LogicalType SqlTypeOf(const csv::ColumnType& type);

// How to decode a column that was declared as `declared`, and whose sample looked like `sampled`.
csv::ColumnType DecodingOf(const duckdb::LogicalType& declared, const csv::ColumnType& sampled);

inline duckdb::hugeint_t ToHugeint(csv::Int128 value) {
  return {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
}

}  // namespace lakelet::engine
