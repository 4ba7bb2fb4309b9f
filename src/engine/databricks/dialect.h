#pragma once

#include <map>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "engine/dialect/ast.h"
#include "render/text_column.h"

// The `databricks` dialect, as the rest of the engine uses it. Everything here throws Error.
namespace lakelet::engine {

inline constexpr const char* kDatabricksName = "databricks";

void RegisterDatabricks(duckdb::DatabaseInstance& database);

struct TypedParameter {
  Value value;
  std::string type;  // in Spark's SQL; empty for the value's own
};
using TypedParameters = std::map<std::string, TypedParameter>;  // by name, or number from 1

// The first statement at or after `from`, from its first token to past its semicolon.
struct StatementRange {
  size_t start;
  size_t end;
};
std::optional<StatementRange> FindDatabricksStatement(std::string_view sql, size_t from);

// Whether the last token is a semicolon.
bool EndsDatabricksStatement(std::string_view sql);

// Gives null for a statement that is over once it has been read, such as DECLARE.
duckdb::unique_ptr<duckdb::SQLStatement> ReadDatabricksStatement(ClientContext& context,
                                                                 std::string_view sql,
                                                                 const TypedParameters& parameters);

// A CREATE VIEW statement for a view that the catalog holds in this dialect.
duckdb::unique_ptr<duckdb::SQLStatement> ReadDatabricksView(ClientContext& context,
                                                            const catalog::Entry& view);

std::string SparkTypeName(const LogicalType& type);

// In a session of this dialect, adds the text that Spark's cast gives each value. Returns false,
// and adds nothing, where DuckDB's own text serves. Callable from any thread.
bool AddSparkText(ClientContext& context, const duckdb::Vector& values, size_t count,
                  render::TextColumn& out);

}  // namespace lakelet::engine
