#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/routine.h"
#include "engine/delta/query.h"
#include "engine/dialect/ast.h"
#include "spark/datum.h"
#include "spark/syntax/node.h"

namespace lakelet::engine {

using spark::Node;

// Turns Spark's syntax trees into DuckDB's. Where the result depends on the columns of a relation,
// as that of a UNION or a PIVOT does, it has DuckDB bind that relation first. Throws Error.
class Translator {
 public:
  struct Options {
    size_t origin =
        spark::kNowhere;  // of the statement in its text, if errors are to point into it
    std::vector<std::string> schema;  // of a stored view, in place of the session's
  };

  Translator(ClientContext& context, Options options);

  // For an expression that a table stores, which may use only what Spark itself has.
  Translator();

  // expressions.cc
  Expr Expression(const Node& node);
  Value Evaluate(const Node& node);

  // queries.cc
  Query QueryOf(const Node& node);
  Columns Describe(Query query);

  // relations.cc
  Relation RelationOf(const Node& node);

  // routines.cc
  std::optional<catalog::Routine> FindRoutine(const std::string& name);

  // For the clauses of an UPDATE, a DELETE or a MERGE, which DuckDB puts together.
  void BeginStatementScope(Relation target);

 private:
  using Names = std::vector<std::string>;

  // What a SELECT can name.
  struct Scope {
    Relation from;
    Names relations;
    Names aliases;                          // of the items
    std::map<std::string, Names> repeated;  // names that a relation gives to several columns
    bool joining = true;                    // `from` is not whole yet
    bool open = false;                      // there may be others
    // LATERAL VIEW adds columns to the relation before it, which keeps its name.
    std::string extended;
    std::map<std::string, Names> generated;  // by the view's name, in lower case
  };

  ClientContext& Context() const;
  duckdb::QueryLocation Place(const Node& node) const;
  std::optional<Columns> TryDescribe(Query query);
  std::optional<Columns> DescribeInScope(Query query);
  std::optional<Columns> ColumnsOf(const Relation& relation);
  void CheckAliases(const Node& alias, Query query);
  bool HasColumn(const Scope& scope, const std::string& name);

  // expressions.cc
  Exprs Expressions(const spark::Nodes& nodes);
  Expr Condition(const Node& node);
  Expr LiteralOf(const Node& literal);
  Expr NameOf(const Node& node);
  void CheckName(const Node& node, const Names& parts, size_t used);
  Expr CallOf(const Node& call);
  Expr NativeCall(const Node& call);
  Expr WindowCall(const Node& call, const std::string& name);
  Expr SubqueryOf(const Node& node);
  void CoerceIn(const Node& node, Exprs& sought, Query& query);
  duckdb::vector<duckdb::OrderByNode> SortKeys(const Node* order, bool by_value);

  // routines.cc
  Expr RoutineCall(const Node& call, const catalog::Routine& routine);
  Query RoutineQuery(const Node& call, const catalog::Routine& routine);

  // queries.cc
  void AddDefinitions(const Node& with, duckdb::CommonTableExpressionMap& definitions);
  void CheckRecursion(const duckdb::QueryNode& first, const duckdb::QueryNode& next);
  Names RepeatedColumns(const Node& query, const duckdb::QueryNode& translated);
  Query SetOperation(const Node& node);
  void AddModifiers(const Node& query, const spark::Nodes& items, duckdb::QueryNode& result);

  // selects.cc
  Query SelectOf(Node select, const Node* query);
  void ExpandStars(Node& expression);
  void AddStar(const Node& star, const Node* from, Exprs& list);
  Names JoinKeys(const Node& from, duckdb::TableRef& relation);
  void AddGroups(const Node& group_by, duckdb::SelectNode& select);
  void RefuseAliasesIn(const Node& condition, const spark::Nodes& items);
  Exprs Generated(Node generator, Names names, bool outer);

  // relations.cc
  Relation Unaliased(const Node& node);
  Relation TableOf(const Node& table);
  Relation TableCallOf(const Node& call);
  Relation LateralView(const Node& view);
  Query ValuesOf(const Node& values);
  Node Pivot(const Node& pivot);
  Node Unpivot(const Node& unpivot);
  spark::Nodes OtherColumns(const Node& relation, const Node& used);

  // joins.cc
  Relation JoinOf(const Node& join);
  void AddJoinKeys(const Node& join, duckdb::JoinRef& result);

  // files.cc
  using FileOptions = std::map<std::string, std::string>;
  Query Files(const std::string& path, FileOptions options);
  Query ReadFiles(const Node& call);

  ClientContext* context_ = nullptr;
  Options options_;
  spark::Context memory_;
  std::vector<Scope> scopes_;
  std::vector<duckdb::CommonTableExpressionMap*> definitions_;
  duckdb::identifier_map_t<Names> repeated_;  // of what WITH defines, as in a Scope
  int serial_ = 0;
  int subqueries_ = 0;  // that are open, within expressions
  int routines_ = 0;    // that are being expanded
  size_t nodes_ = 0;
  size_t most_nodes_ = 0;  // while a macro is being expanded
};

// Whether one of `items` has a name, in any case.
template <class Items, class NameOfItem = std::identity>
bool HasName(const Items& items, const std::string& name, NameOfItem name_of = {}) {
  return std::ranges::any_of(
      items, [&](const std::string& each) { return Identifier(each) == name; }, name_of);
}

// SELECT * FROM `relation`.
Query AllOf(Relation relation);

// The query, which has `columns`, with those cast to `types`.
Query Widened(Query query, const Columns& columns, const std::vector<spark::Type>& types);

// A subquery of columns that may use the relation before it, even one's of the same name.
Relation Beside(Exprs columns, const std::string& alias);

// Prepares the session's catalogs for a query that is bound before its statement runs.
void OpenCatalogs(ClientContext& context);

}  // namespace lakelet::engine
