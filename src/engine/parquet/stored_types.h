#pragma once

#include <optional>

#include "engine/internal/duckdb.h"
#include "parquet/footer.h"

// DuckDB's types as Parquet's, and back, as far as Lakelet's own encoder and reader go. Each
// function gives nothing for the others.

namespace lakelet::engine {

// Of a nested type, only the kind.
std::optional<parquet::Type> StoredType(const duckdb::LogicalType& type);

// The type of a field at the top of a file's schema, which is the one that DuckDB gives it.
std::optional<duckdb::LogicalType> ReadType(const parquet::Footer& footer,
                                            const parquet::Field& field);

}  // namespace lakelet::engine
