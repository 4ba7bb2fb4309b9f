#pragma once

#include <string>
#include <string_view>

#include "delta/schema.h"
#include "engine/dialect/ast.h"

// A table's constraints, defaults and generated columns are stored as Spark SQL, and evaluated in
// the `databricks` dialect. One written in the `duckdb` dialect is stored only if it means the same
// to Spark. `owner` names the constraint or the column in an error.
namespace lakelet::engine {

std::string ToSparkSql(const duckdb::ParsedExpression& expression, std::string_view owner);
Expr FromSparkSql(const std::string& sql, std::string_view owner);

// Whether stored SQL may refer to the column at `path`, to a part of it, or to a struct that holds
// it.
bool MayUseColumn(const std::string& sql, const delta::ColumnPath& path);

}  // namespace lakelet::engine
