#pragma once

#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <functional>
#include <string>
#include <vector>

#include "engine/internal/duckdb.h"

// Builds and walks DuckDB's syntax trees. Queries are put together as trees, never as text, so that
// users' names and values cannot be mistaken for SQL.
namespace lakelet::engine {

using duckdb::ClientContext;
using duckdb::DataChunk;
using duckdb::ExpressionType;
using duckdb::Identifier;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::make_uniq;
using duckdb::Value;

using Expr = duckdb::unique_ptr<duckdb::ParsedExpression>;
using Exprs = duckdb::vector<Expr>;
using Query = duckdb::unique_ptr<duckdb::QueryNode>;
using Relation = duckdb::unique_ptr<duckdb::TableRef>;

inline const std::string& TextOf(const Identifier& name) {
  return name.GetIdentifierName();
}

template <class... Each>
Exprs ListOf(Each... each) {
  Exprs list;
  (list.push_back(std::move(each)), ...);
  return list;
}

Expr Constant(const Value& value);
Expr ColumnRef(const std::vector<std::string>& names);
Expr Call(const char* function, Exprs arguments);
Expr CastTo(const LogicalType& type, Expr value);
Expr Compare(ExpressionType comparison, Expr left, Expr right);
Expr Operator(ExpressionType type, Expr first, Expr second = nullptr);
Expr Named(const std::string& name, Expr value);

// Either side may be null, which stands for true.
Expr And(Expr left, Expr right);

// CASE WHEN `condition` THEN `value` ELSE `otherwise` END. A null `otherwise` stands for NULL.
Expr When(Expr condition, Expr value, Expr otherwise = nullptr);

// With no columns it selects `*`.
Query Select(Exprs columns, Relation from, Expr where = nullptr);
Relation Subquery(Query query, const std::string& alias);
Relation TableCall(const char* function, Exprs arguments);
Relation Join(duckdb::JoinType type, Relation left, Relation right, Expr condition);

// A small table of constants.
struct Rows {
  std::vector<std::pair<std::string, LogicalType>> columns;
  std::vector<std::vector<Value>> values;
};
Relation RelationOf(const Rows& rows);

// Calls `visit` on every relation of a query, those in its subqueries too.
void VisitRelations(duckdb::QueryNode& query, const std::function<void(duckdb::TableRef&)>& visit);

// The names that WITH defines anywhere in a query.
duckdb::identifier_set_t LocalNames(duckdb::QueryNode& query);

// The parts of a name such as catalog.schema.table, and back.
std::vector<std::string> PartsOf(const duckdb::QualifiedName& name);
duckdb::QualifiedName NameOf(const std::vector<std::string>& parts);

}  // namespace lakelet::engine
