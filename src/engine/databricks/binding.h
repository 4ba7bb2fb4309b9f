#pragma once

#include <string>

#include "engine/databricks/kernels.h"
#include "engine/dialect/ast.h"

// Spark's functions and operators are all calls of one function of DuckDB's. Once its arguments are
// bound, it replaces itself with what the call means for their types.
namespace lakelet::engine {

void RegisterSparkCalls(duckdb::DatabaseInstance& database);

// Bit i of `literals` is set if argument i was written as a literal.
Expr SparkCall(const std::string& function, Exprs arguments, duckdb::QueryLocation place = {},
               unsigned literals = 0);

// The text that was given to the call of `$source` at the top of an expression, if there is one.
std::optional<std::string> SparkSourceOf(const duckdb::ParsedExpression& expression);

// Spark's cast of a value into a column of a table.
Expr SparkAssignment(Expr value, const LogicalType& column);

// Whether the session's dialect wants that cast. It goes by position, so a struct whose fields are
// in another order or fewer is left to DuckDB's cast by name.
bool AssignsAsSpark(ClientContext& context, const LogicalType& from, const LogicalType& to);

// An expression as its user wrote it, or as near as is known.
std::string SqlText(const duckdb::ParsedExpression& expression);

}  // namespace lakelet::engine
