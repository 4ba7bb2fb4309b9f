#pragma once

#include <duckdb/planner/expression.hpp>

#include "engine/dialect/ast.h"

// Where DuckDB's way from a file's type to a table's is not Delta's. Each works at any depth.
namespace lakelet::engine {

// A file stores an instant in UTC even where it does not say so, as INT96 never does. This keeps
// the casts in `expression` from moving it by the session's time zone.
void IgnoreTimeZone(duckdb::unique_ptr<duckdb::Expression>& expression);

// Spark stores a variant as a plain struct of two binaries. This makes `expression` give `type`,
// which has variants in their place.
void DecodeVariants(ClientContext& context, duckdb::unique_ptr<duckdb::Expression>& expression,
                    const LogicalType& type);

}  // namespace lakelet::engine
