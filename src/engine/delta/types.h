#pragma once

#include <optional>
#include <string>

#include "delta/scalar.h"
#include "delta/schema.h"
#include "engine/dialect/ast.h"

// Delta's types and values as DuckDB's, and back.
namespace lakelet::engine {

// With `physical`, the fields of structs have the names that they have in files.
LogicalType ToDuckDbType(const delta::Type& type, bool physical = false);

// An array, a map or a struct of these.
LogicalType NestedType(delta::TypeId id, duckdb::child_list_t<LogicalType> children);

// The Delta type that holds a DuckDB type. HUGEINT and TIMESTAMP_NS have values that it does not,
// which fail when they are written. Throws, naming `column`, if there is none.
delta::Type ToDeltaType(const LogicalType& type, const std::string& column);

Value ToValue(const std::optional<delta::Scalar>& scalar, const delta::Type& type);

// Nothing for null, or a value that is not of a primitive Delta type.
std::optional<delta::Scalar> ToScalar(const Value& value);

Value TimestampValue(int64_t milliseconds);

}  // namespace lakelet::engine
