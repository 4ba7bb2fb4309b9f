#pragma once

#include <optional>
#include <span>

#include "engine/internal/duckdb.h"
#include "parquet/schema.h"

// DuckDB's types as Parquet's, and back, as far as Lakelet's own encoder and reader go. Each
// function gives nothing for the others.

namespace lakelet::engine {

// Of a nested type, only the kind.
std::optional<parquet::Type> StoredType(const duckdb::LogicalType& type);

// The type of a field at the top of a file's schema, which is the one that DuckDB gives it.
// `widths` are the file's StoredWidths.
std::optional<duckdb::LogicalType> ReadType(const parquet::Schema& schema,
                                            const parquet::Field& field,
                                            std::span<const size_t> widths);

}  // namespace lakelet::engine
