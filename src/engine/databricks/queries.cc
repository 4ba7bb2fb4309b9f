// Translates whole queries: WITH, set operations, ORDER BY and LIMIT.

#include <algorithm>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/parser/common_table_expression_info.hpp>
#include <duckdb/parser/query_node/recursive_cte_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <ranges>

#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "engine/delta/catalog_adapter.h"
#include "engine/delta/lakehouse.h"
#include "spark/errors.h"
#include "spark/functions/expansion.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Kind;

// In Spark an alias hides a column of that name, even inside an expression of ORDER BY.
void PreferAliases(Node& key, const spark::Nodes& items) {
  key.Walk([&](Node& node) {
    if (node.kind != Kind::kName) {
      return node.kind != Kind::kSubquery && node.kind != Kind::kLambda &&
             (spark::TraitsOf(node) & spark::kAggregate) == 0;
    }
    const auto item = std::ranges::find_if(items, [&](const Node& each) {
      return each.kind == Kind::kNamed && spark::SameWord(each.text, node.text) &&
             !each.Any([](const Node& part) {
               return (spark::TraitsOf(part) & (spark::kVolatile | spark::kGenerator)) != 0;
             });
    });
    if (item != items.end()) node = item->children[0];
    return false;
  });
}

}  // namespace

Query AllOf(Relation relation) {
  return Select({}, std::move(relation));
}

Query Widened(Query query, const Columns& columns, const std::vector<spark::Type>& types) {
  if (std::ranges::equal(columns, types, {}, &NamedType::type,
                         [](const spark::Type& type) { return DuckDbType(type); })) {
    return query;
  }
  Relation input = Subquery(std::move(query), "input");
  Exprs list;
  for (size_t i = 0; i < columns.size(); ++i) {
    input->column_name_alias.emplace_back(std::to_string(i));
    Expr value =
        SparkCall("$widen", ListOf(ColumnRef({std::to_string(i)}), Constant(types[i].Sql())));
    list.push_back(Named(columns[i].name, std::move(value)));
  }
  return Select(std::move(list), std::move(input));
}

Relation Beside(Exprs columns, const std::string& alias) {
  duckdb::vector<Identifier> names;
  for (const Expr& column : columns) {
    names.push_back(column->GetAlias());
    column->ClearAlias();
  }
  Relation relation = Subquery(Select(std::move(columns), nullptr), alias);
  relation->column_name_alias = std::move(names);
  return relation;
}

void OpenCatalogs(ClientContext& context) {
  if (context.transaction.HasActiveTransaction()) return;
  if (context.client_data->catalog_search_path->GetSetPaths().empty()) UseDefaultSchema(context);
  SyncCatalogs(context);
  ReadSet::Of(context).Clear();
}

Columns Translator::Describe(Query query) {
  for (const auto* level : std::views::reverse(definitions_)) {
    if (!query->cte_map.map.empty()) query = AllOf(Subquery(std::move(query), "query"));
    query->cte_map = level->Copy();
  }
  bool names_tables = false;
  VisitRelations(*query, [&](const duckdb::TableRef& relation) {
    names_tables = names_tables || relation.type == duckdb::TableReferenceType::BASE_TABLE;
  });
  if (names_tables) OpenCatalogs(Context());
  Columns columns;
  duckdb::ErrorData error;
  InTransaction(Context(), [&] {
    try {
      const duckdb::BoundStatement bound = duckdb::Binder::CreateBinder(Context())->Bind(*query);
      for (size_t i = 0; i < bound.names.size(); ++i)
        columns.push_back({TextOf(bound.names[i]), bound.types[i]});
    } catch (const std::exception& exception) {
      error = duckdb::ErrorData(exception);
    }
  });
  if (!error.HasError()) return columns;
  const auto position = error.ExtraInfo().find("position");
  if (position == error.ExtraInfo().end() || options_.origin == spark::kNowhere)
    throw FromDuckDb(error);
  throw spark::PlacedError(FromDuckDb(error), options_.origin + std::stoul(position->second));
}

// A query that uses columns of an outer one cannot be bound alone.
std::optional<Columns> Translator::TryDescribe(Query query) {
  try {
    return Describe(std::move(query));
  } catch (const Error& error) {
    if (error.Kind() == ErrorKind::kInterrupted) throw;
    return std::nullopt;
  }
}

// If need be, the query is bound beside the relations of those around it.
std::optional<Columns> Translator::DescribeInScope(Query query) {
  if (std::optional<Columns> columns = TryDescribe(query->Copy())) return columns;
  bool is_nested = false;
  for (const Scope& scope : std::views::reverse(scopes_)) {
    if (!scope.from) continue;
    is_nested = true;
    const std::string alias = fmt::format("lakelet:{}", ++serial_);
    Relation both = Join(duckdb::JoinType::INNER, scope.from->Copy(),
                         Subquery(std::move(query), alias), nullptr);
    query = Select(ListOf(make_uniq<duckdb::StarExpression>(Identifier(alias))), std::move(both));
  }
  return is_nested ? TryDescribe(std::move(query)) : std::nullopt;
}

std::optional<Columns> Translator::ColumnsOf(const Relation& relation) {
  return relation ? TryDescribe(AllOf(relation->Copy())) : Columns();
}

// DuckDB would rename as many columns as it can.
void Translator::CheckAliases(const Node& alias, Query query) {
  const std::optional<Columns> columns = TryDescribe(std::move(query));
  if (!columns || columns->size() == alias.children.size()) return;
  spark::Fail("ASSIGNMENT_ARITY_MISMATCH", "`{}` has {} columns, and {} are named", alias.text,
              columns->size(), alias.children.size());
}

bool Translator::HasColumn(const Scope& scope, const std::string& name) {
  const std::optional<Columns> columns = ColumnsOf(scope.from);
  return columns && std::ranges::any_of(*columns, [&](const NamedType& column) {
           return spark::SameWord(column.name, name);
         });
}

Query Translator::QueryOf(const Node& node) {
  if (node.kind == Kind::kSelect) return SelectOf(node, nullptr);
  if (node.kind == Kind::kSetOperation) return SetOperation(node);

  duckdb::CommonTableExpressionMap definitions;
  const Node* with = node.Find(Kind::kWith);
  if (with != nullptr) {
    definitions_.push_back(&definitions);
    AddDefinitions(*with, definitions);
  }
  const Node& body = node.children[0];
  Query query = body.kind == Kind::kSelect ? SelectOf(body, &node) : QueryOf(body);
  const bool modified =
      body.kind != Kind::kSelect &&
      (node.Has(Kind::kOrderBy) || node.Has(Kind::kLimit) || node.Has(Kind::kOffset));
  if (modified || (with != nullptr && !query->cte_map.map.empty()))
    query = AllOf(Subquery(std::move(query), "query"));
  if (modified) AddModifiers(node, {}, *query);
  if (with != nullptr) {
    definitions_.pop_back();
    query->cte_map = std::move(definitions);
  }
  return query;
}

void Translator::AddDefinitions(const Node& with, duckdb::CommonTableExpressionMap& definitions) {
  for (const Node& query : with.children) {
    const Node& alias = *query.Find(Kind::kAlias);
    const Identifier name(alias.text);
    if (definitions.map.contains(name))
      spark::Fail("DUPLICATED_CTE_NAMES", "WITH defines `{}` twice", alias.text);
    auto definition = make_uniq<duckdb::CommonTableExpressionInfo>();
    for (const std::string& column : alias.Names()) definition->aliases.emplace_back(column);
    const Node& body = query.children[0];
    const bool recurs = with.text == "recursive" && body.Any([&](const Node& part) {
      return part.kind == Kind::kTable && part.children.size() == 1 &&
             name == part.children[0].text;
    });
    if (!recurs) {
      definition->query_node = QueryOf(query);
      if (!alias.children.empty()) CheckAliases(alias, definition->query_node->Copy());
      repeated_[name] =
          alias.children.empty() ? RepeatedColumns(query, *definition->query_node) : Names();
    } else if (body.text == "union" && body.children.size() == 2 && !body.Has(Kind::kDistinct) &&
               query.clauses.size() == 1) {
      auto recursion = make_uniq<duckdb::RecursiveCTENode>();
      recursion->ctename = name;
      recursion->union_all = true;
      recursion->aliases = definition->aliases;
      recursion->left = QueryOf(body.children[0]);
      // While its second part is translated, the name stands for the first.
      definition->query_node = recursion->left->Copy();
      definitions.map[name] = definition->Copy();
      recursion->right = QueryOf(body.children[1]);
      CheckRecursion(*recursion->left, *recursion->right);
      definition->query_node = std::move(recursion);
    } else {
      spark::Refuse("a recursive query other than two parts with UNION ALL between them");
    }
    definitions.map[name] = std::move(definition);
  }
}

// DuckDB would cast each round's rows to the types of the first.
void Translator::CheckRecursion(const duckdb::QueryNode& first, const duckdb::QueryNode& next) {
  const Columns wanted = TryDescribe(first.Copy()).value_or(Columns());
  const Columns given = TryDescribe(next.Copy()).value_or(Columns());
  for (size_t i = 0; i < std::min(wanted.size(), given.size()); ++i) {
    const spark::Type type = SparkType(wanted[i].type);
    if (spark::CommonType(type, SparkType(given[i].type)) == type) continue;
    spark::Fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                "`{}` starts as {}, and then is {}. Cast its first value", wanted[i].name,
                type.Sql(), SparkType(given[i].type).Sql());
  }
}

// Only a star can hide a name, so a query without one is not bound.
Translator::Names Translator::RepeatedColumns(const Node& query,
                                              const duckdb::QueryNode& translated) {
  const Node& select = query.kind == Kind::kQuery ? query.children[0] : query;
  if (select.kind != Kind::kSelect) return {};
  Names names;
  for (const Node& item : select.children) {
    if (item.kind == Kind::kName || item.kind == Kind::kField || item.kind == Kind::kNamed)
      names.push_back(item.text);
  }
  const Node* from = select.Find(Kind::kFrom);
  if (std::ranges::count(select.children, Kind::kStar, &Node::kind) > 0 && from != nullptr &&
      (select.children.size() > 1 || from->children[0].kind == Kind::kJoin)) {
    names.clear();
    for (const NamedType& column : TryDescribe(translated.Copy()).value_or(Columns()))
      names.push_back(column.name);
  }
  Names repeated;
  duckdb::identifier_set_t seen;
  for (const std::string& name : names) {
    if (!seen.emplace(name).second) repeated.push_back(name);
  }
  return repeated;
}

Query Translator::SetOperation(const Node& node) {
  using duckdb::SetOperationType;
  auto result = make_uniq<duckdb::SetOperationNode>();
  result->setop_type = node.text == "union"    ? SetOperationType::UNION
                       : node.text == "except" ? SetOperationType::EXCEPT
                                               : SetOperationType::INTERSECT;
  result->setop_all = !node.Has(Kind::kDistinct);
  for (const Node& child : node.children) result->children.push_back(QueryOf(child));

  std::vector<Columns> inputs;
  for (const Query& child : result->children) {
    std::optional<Columns> columns = DescribeInScope(child->Copy());
    if (!columns || (!inputs.empty() && columns->size() != inputs[0].size())) return result;
    inputs.push_back(std::move(*columns));
  }
  std::vector<spark::Type> types(inputs[0].size());
  for (const Columns& columns : inputs) {
    for (size_t i = 0; i < types.size(); ++i) {
      const spark::Type type = SparkType(columns[i].type);
      const std::optional<spark::Type> common = spark::CommonType(types[i], type);
      if (!common) {
        spark::Fail("INCOMPATIBLE_COLUMN_TYPE", "Column {} of {} is both {} and {}", i + 1,
                    spark::Upper(node.text), types[i].Sql(), type.Sql());
      }
      types[i] = *common;
    }
  }
  for (size_t i = 0; i < inputs.size(); ++i)
    result->children[i] = Widened(std::move(result->children[i]), inputs[i], types);
  return result;
}

void Translator::AddModifiers(const Node& query, const spark::Nodes& items,
                              duckdb::QueryNode& result) {
  if (const Node* written = query.Find(Kind::kOrderBy)) {
    Node order_by = *written;
    for (Node& key : order_by.children) {
      if (key.children[0].kind == Kind::kCall || key.children[0].kind == Kind::kCast)
        PreferAliases(key, items);
    }
    auto order = make_uniq<duckdb::OrderModifier>();
    order->orders = SortKeys(&order_by, false);
    if (order_by.text == "all") {
      auto every_column = make_uniq<duckdb::StarExpression>();
      every_column->IsColumnsMutable() = true;
      order->orders[0].expression = std::move(every_column);
    }
    result.modifiers.push_back(std::move(order));
  }
  const auto count = [&](Kind clause) {
    const Node* given = query.Find(clause);
    return given == nullptr
               ? nullptr
               : SparkCall("$limit", Expressions(given->children), Place(given->children[0]));
  };
  auto limit = make_uniq<duckdb::LimitModifier>();
  limit->limit = count(Kind::kLimit);
  limit->offset = count(Kind::kOffset);
  if (limit->limit || limit->offset) result.modifiers.push_back(std::move(limit));
}

}  // namespace lakelet::engine
