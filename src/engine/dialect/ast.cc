#include "engine/dialect/ast.h"

#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>

namespace lakelet::engine {

Expr Constant(const Value& value) {
  return duckdb::ConstantExpression::FromValue(value);
}

Expr ColumnRef(const std::vector<std::string>& names) {
  return make_uniq<duckdb::ColumnRefExpression>(NameOf(names).Path());
}

Expr Call(const char* function, Exprs arguments) {
  duckdb::vector<duckdb::FunctionArgument> named;
  for (Expr& argument : arguments) {
    const Identifier name = argument->GetAlias();
    named.emplace_back(name, std::move(argument));
  }
  return make_uniq<duckdb::FunctionExpression>(NameOf({"system", "main", function}),
                                               std::move(named));
}

Expr CastTo(const LogicalType& type, Expr value) {
  return make_uniq<duckdb::CastExpression>(type, std::move(value));
}

Expr Compare(ExpressionType comparison, Expr left, Expr right) {
  return make_uniq<duckdb::ComparisonExpression>(comparison, std::move(left), std::move(right));
}

Expr Operator(ExpressionType type, Expr first, Expr second) {
  return make_uniq<duckdb::OperatorExpression>(type, std::move(first), std::move(second));
}

Expr Named(const std::string& name, Expr value) {
  value->SetAlias(Identifier(name));
  return value;
}

Expr And(Expr left, Expr right) {
  if (!left || !right) return left ? std::move(left) : std::move(right);
  return make_uniq<duckdb::ConjunctionExpression>(ExpressionType::CONJUNCTION_AND, std::move(left),
                                                  std::move(right));
}

Expr When(Expr condition, Expr value, Expr otherwise) {
  auto choice = make_uniq<duckdb::CaseExpression>();
  choice->CaseChecksMutable().push_back({std::move(condition), std::move(value)});
  choice->ElseMutable() = otherwise ? std::move(otherwise) : Constant(Value());
  return choice;
}

Query Select(Exprs columns, Relation from, Expr where) {
  auto select = make_uniq<duckdb::SelectNode>();
  if (columns.empty()) columns.push_back(make_uniq<duckdb::StarExpression>());
  select->select_list = std::move(columns);
  select->from_table = from ? std::move(from) : make_uniq<duckdb::EmptyTableRef>();
  select->where_clause = std::move(where);
  return select;
}

Relation Subquery(Query query, const std::string& alias) {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(query);
  return make_uniq<duckdb::SubqueryRef>(std::move(statement), Identifier(alias));
}

Relation TableCall(const char* function, Exprs arguments) {
  auto call = make_uniq<duckdb::TableFunctionRef>();
  call->function = Call(function, std::move(arguments));
  return call;
}

Relation Join(duckdb::JoinType type, Relation left, Relation right, Expr condition) {
  auto join = make_uniq<duckdb::JoinRef>(condition ? duckdb::JoinRefType::REGULAR
                                                   : duckdb::JoinRefType::CROSS);
  join->type = type;
  join->left = std::move(left);
  join->right = std::move(right);
  join->condition = std::move(condition);
  return join;
}

Relation RelationOf(const Rows& rows) {
  duckdb::vector<Identifier> names;
  duckdb::vector<LogicalType> types;
  for (const auto& [name, type] : rows.columns) {
    names.emplace_back(name);
    types.push_back(type);
  }
  duckdb::Allocator& allocator = duckdb::Allocator::DefaultAllocator();
  auto collection = duckdb::make_shared_ptr<duckdb::ColumnDataCollection>(allocator, types);
  for (size_t first = 0; first < rows.values.size(); first += STANDARD_VECTOR_SIZE) {
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, rows.values.size() - first);
    DataChunk chunk;
    chunk.Initialize(allocator, types, count);
    for (size_t row = first; row < first + count; ++row) {
      for (size_t i = 0; i < types.size(); ++i) chunk.data[i].Append(rows.values[row].at(i));
    }
    collection->Append(chunk);
  }
  auto relation = make_uniq<duckdb::ColumnDataRef>(std::move(collection), std::move(names));
  relation->alias = "rows";
  return relation;
}

namespace {

void Walk(duckdb::QueryNode& query, const std::function<void(duckdb::TableRef&)>& on_relation,
          const std::function<void(duckdb::QueryNode&)>& on_query) {
  using Iterator = duckdb::ParsedExpressionIterator;
  std::function<void(duckdb::QueryNode&)> with_definitions = [&](duckdb::QueryNode& node) {
    on_query(node);
    for (const auto& [name, definition] : node.cte_map.map)
      with_definitions(*definition->query_node);
  };
  with_definitions(query);
  std::function<void(Expr&)> descend = [&](Expr& expression) {
    if (expression->GetExpressionClass() == duckdb::ExpressionClass::SUBQUERY) {
      Walk(*expression->Cast<duckdb::SubqueryExpression>().SubqueryMutable()->node, on_relation,
           on_query);
    }
    Iterator::EnumerateChildren(*expression, descend);
  };
  Iterator::EnumerateQueryNodeChildren(query, descend, [&](duckdb::TableRef& relation) {
    if (relation.type == duckdb::TableReferenceType::SUBQUERY) {
      with_definitions(*relation.Cast<duckdb::SubqueryRef>().subquery->node);
    }
    on_relation(relation);
  });
}

}  // namespace

void VisitRelations(duckdb::QueryNode& query, const std::function<void(duckdb::TableRef&)>& visit) {
  Walk(query, visit, [](duckdb::QueryNode& /*node*/) {});
}

duckdb::identifier_set_t LocalNames(duckdb::QueryNode& query) {
  duckdb::identifier_set_t names;
  Walk(
      query, [](duckdb::TableRef& /*relation*/) {},
      [&](duckdb::QueryNode& node) {
        for (const auto& [name, definition] : node.cte_map.map) names.insert(name);
      });
  return names;
}

std::vector<std::string> PartsOf(const duckdb::QualifiedName& name) {
  std::vector<std::string> parts;
  for (const Identifier& part : name.Path()) {
    if (!part.empty()) parts.push_back(TextOf(part));
  }
  return parts;
}

duckdb::QualifiedName NameOf(const std::vector<std::string>& parts) {
  return duckdb::QualifiedName::FromPath(duckdb::vector<Identifier>(parts.begin(), parts.end()));
}

}  // namespace lakelet::engine
