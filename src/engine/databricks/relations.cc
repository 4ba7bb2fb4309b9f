// Translates what follows FROM.

#include <algorithm>
#include <duckdb/parser/tableref/at_clause.hpp>

#include "catalog/catalog.h"
#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "spark/functions/expansion.h"
#include "spark/functions/function.h"

namespace lakelet::engine {
namespace {

using duckdb::JoinType;
using spark::Kind;
using spark::Nodes;
using spark::NodesOf;

std::vector<std::string> ColumnAliases(const Node& relation) {
  const Node* alias = relation.Find(Kind::kAlias);
  return alias != nullptr ? alias->Names() : std::vector<std::string>();
}

// Of VALUES, perhaps in brackets, which need not be bound to be counted. 0 for any other relation.
size_t WidthOfValues(const Node& node) {
  if (node.kind == Kind::kValues) return node.children[0].children.size();
  if (node.kind == Kind::kSubquery || node.kind == Kind::kQuery)
    return WidthOfValues(node.children[0]);
  const Node* from = node.Find(Kind::kFrom);
  const bool takes_all = from != nullptr && node.children.size() == 1 &&
                         node.children[0].kind == Kind::kStar &&
                         node.children[0].children.empty() && node.children[0].clauses.empty();
  return takes_all ? WidthOfValues(from->children[0]) : 0;
}

// An aggregate over the rows that pass `test`. Spark has two plans. If all of a PIVOT's aggregates
// give numbers, a cell without rows is NULL, even for a count. If not, the other rows count as
// NULLs, so `first` and `last` pass over every NULL.
Node PivotCell(const Node& aggregate, const Node& test, bool of_numbers) {
  Node cell = aggregate.kind == Kind::kNamed ? aggregate.children[0] : aggregate;
  if (of_numbers && !spark::HasWord("sum avg min max", cell.text)) {
    Node has_rows = spark::CallOf("any", NodesOf(spark::Literal("true", spark::kBoolean)));
    cell = spark::CallOf("case", NodesOf(std::move(has_rows), std::move(cell)));
  }
  cell.Walk([&](Node& node) {
    if ((spark::TraitsOf(node) & spark::kAggregate) == 0) return true;
    if (node.Has(Kind::kFilter)) spark::Refuse("FILTER in PIVOT");
    node.Add(Kind::kFilter, test);
    if (!of_numbers && !node.children.empty() &&
        spark::HasWord("first last first_value last_value", node.text)) {
      node.children.erase(node.children.begin() + 1, node.children.end());
      node.clauses.emplace_back(Kind::kIgnoreNulls);
    }
    return false;
  });
  return cell;
}

}  // namespace

void Translator::BeginStatementScope(Relation target) {
  scopes_.push_back({.from = std::move(target), .open = true});
}

Relation Translator::RelationOf(const Node& node) {
  if (node.kind == Kind::kLateralView) return LateralView(node);
  Relation relation = Unaliased(node);
  if (node.kind == Kind::kTable) relation->alias = Identifier(node.children.back().text);
  Names repeated;
  if (node.kind == Kind::kSubquery)
    repeated =
        RepeatedColumns(node.children[0], *relation->Cast<duckdb::SubqueryRef>().subquery->node);
  if (node.kind == Kind::kTable && node.children.size() == 1 && repeated_.contains(relation->alias))
    repeated = repeated_.at(relation->alias);
  if (const Node* sample = node.Find(Kind::kSample)) {
    const Identifier alias = relation->alias;
    Query query = AllOf(std::move(relation));
    if (sample->text == "rows") {
      Node limited(Kind::kQuery);
      limited.Add(Kind::kLimit, sample->children[0]);
      AddModifiers(limited, {}, *query);
    } else {
      const Nodes seed(sample->children.begin() + 1, sample->children.end());
      const Node percent = spark::CallOf(
          "*", NodesOf(spark::CallOf("rand", seed), spark::Literal("100", spark::kInt)));
      query->Cast<duckdb::SelectNode>().where_clause =
          Expression(spark::CallOf("<", NodesOf(percent, sample->children[0])));
    }
    relation = Subquery(std::move(query), TextOf(alias));
  }
  if (const Node* alias = node.Find(Kind::kAlias)) {
    if (!alias->children.empty() && node.kind != Kind::kCall &&
        WidthOfValues(node) != alias->children.size())
      CheckAliases(*alias, AllOf(relation->Copy()));
    relation->alias = Identifier(alias->text);
    if (!alias->children.empty())
      relation->column_name_alias = duckdb::StringsToIdentifiers(alias->Names());
  }
  if (!relation->alias.empty()) scopes_.back().relations.push_back(TextOf(relation->alias));
  if (!repeated.empty() && ColumnAliases(node).empty())
    scopes_.back().repeated[TextOf(relation->alias)] = repeated;
  // A table's own name is no alias: schema.table.column must still find it.
  if (relation->type == duckdb::TableReferenceType::BASE_TABLE && !node.Has(Kind::kAlias))
    relation->alias.clear();
  relation->query_location = Place(node);
  return relation;
}

Relation Translator::Unaliased(const Node& node) {
  switch (node.kind) {
    case Kind::kTable:
      return TableOf(node);
    case Kind::kCall:
      return TableCallOf(node);
    case Kind::kJoin:
      return JoinOf(node);
    case Kind::kValues:
      return Subquery(ValuesOf(node), "");
    case Kind::kPivot:
      return Subquery(QueryOf(Pivot(node)), "");
    case Kind::kUnpivot:
      return Subquery(QueryOf(Unpivot(node)), "");
    default:
      return Subquery(QueryOf(node.children[0]), "");
  }
}

Relation Translator::TableOf(const Node& table) {
  Names parts = table.Names();
  const std::string format = spark::Lower(parts[0]);
  if (parts.size() == 2 && spark::HasWord("csv json parquet text", format) &&
      parts[1].find_first_of("/.*") != std::string::npos) {
    return Subquery(
        Files(parts[1], {{"format", format}, {"header", "false"}, {"infercolumntypes", "false"}}),
        "");
  }
  const bool defined =
      parts.size() == 1 && std::ranges::any_of(definitions_, [&](const auto* level) {
        return level->map.contains(Identifier(parts[0]));
      });
  if (!defined && catalog::IsValidPart(parts[0]) && !options_.schema.empty() && parts.size() < 3 &&
      (parts.size() == 1 || format != "delta")) {
    parts.insert(parts.begin(), options_.schema.begin(),
                 options_.schema.end() - (std::ssize(parts) - 1));
  }
  if (!table.text.empty()) {
    return TableCall(table.text == "history" ? "delta_history" : "delta_detail",
                     ListOf(Constant(engine::NameOf(parts).ToString())));
  }
  auto result = make_uniq<duckdb::BaseTableRef>();
  result->SetQualifiedName(engine::NameOf(parts));
  if (const Node* as_of = table.Find(Kind::kAsOf)) {
    result->at_clause =
        make_uniq<duckdb::AtClause>(as_of->text.c_str(), Expression(as_of->children[0]));
  }
  return result;
}

Relation Translator::TableCallOf(const Node& call) {
  if ((spark::TraitsOf(call) & spark::kGenerator) != 0) {
    Node generator = spark::CallOf(call.text, call.children, call.position);
    return Beside(Generated(std::move(generator), ColumnAliases(call), false), "");
  }
  if (call.text == "read_files") return Subquery(ReadFiles(call), "");
  if (call.text == "range") {
    if (call.children.empty() || call.children.size() > 4)
      spark::FailAt(call, "WRONG_NUM_ARGS", "`range` takes a start, an end and a step");
    Exprs bounds;
    for (size_t i = 0; i < std::min<size_t>(call.children.size(), 3); ++i)
      bounds.push_back(Expression(spark::CastOf(call.children[i], spark::kLong)));
    Relation range = TableCall("range", std::move(bounds));
    range->alias = "range";
    range->column_name_alias = {"id"};
    return range;
  }
  if (const auto routine = FindRoutine(call.text))
    return Subquery(RoutineQuery(call, *routine), "");
  if (!call.text.starts_with("table_changes")) spark::RefuseIfUnmatched(call.text);
  auto result = make_uniq<duckdb::TableFunctionRef>();
  result->function = NativeCall(call);
  return result;
}

// Where it can, this adds the columns in a SELECT, which keeps the order of the rows and is quick.
Relation Translator::LateralView(const Node& view) {
  Relation left = RelationOf(view.children[0]);
  Relation before = std::exchange(scopes_.back().from, std::move(left));
  Exprs columns = Generated(view.children[1], ColumnAliases(view), view.text == "outer");
  const std::optional<Columns> existing = ColumnsOf(scopes_.back().from);
  Scope& scope = scopes_.back();
  left = std::exchange(scope.from, std::move(before));

  const std::string& alias = view.Find(Kind::kAlias)->text;
  Names names;
  for (const Expr& column : columns) names.push_back(TextOf(column->GetAlias()));
  const bool clashes = !existing || std::ranges::any_of(*existing, [&](const NamedType& column) {
    return HasName(names, column.name);
  });
  if (clashes || left->type == duckdb::TableReferenceType::JOIN) {
    scope.relations.push_back(alias);
    return Join(JoinType::INNER, std::move(left), Beside(std::move(columns), alias), nullptr);
  }
  if (scope.relations.empty()) scope.relations.emplace_back("lakelet:extended");
  scope.extended = scope.relations.back();
  Names& known = scope.generated[spark::Lower(alias)];
  known.insert(known.end(), names.begin(), names.end());
  columns.insert(columns.begin(), make_uniq<duckdb::StarExpression>());
  return Subquery(Select(std::move(columns), std::move(left)), scope.extended);
}

// Each column is an array, which gives it Spark's common type.
Query Translator::ValuesOf(const Node& values) {
  const size_t width = values.children[0].children.size();
  const size_t named = ColumnAliases(values).size();
  Exprs columns;
  for (size_t i = 0; i < width; ++i) {
    Exprs items;
    for (const Node& row : values.children) {
      if (row.children.size() != width || (named != 0 && named != width)) {
        spark::FailAt(values, "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                      "The rows and the names differ in number");
      }
      items.push_back(Expression(row.children[i]));
    }
    Expr column = Call("unnest", ListOf(SparkCall("$values", std::move(items), Place(values))));
    columns.push_back(Named(fmt::format("col{}", i + 1), std::move(column)));
  }
  return Select(std::move(columns), nullptr);
}

// The columns of a relation that `used` does not name.
Nodes Translator::OtherColumns(const Node& relation, const Node& used) {
  Nodes others;
  for (const NamedType& column : Describe(QueryOf(spark::SelectFrom({}, relation)))) {
    const auto names_it = [&](const Node& node) {
      return (node.kind == Kind::kName || node.kind == Kind::kField) &&
             spark::SameWord(node.text, column.name);
    };
    if (!used.Any(names_it)) others.emplace_back(Kind::kName, column.name);
  }
  return others;
}

// A column for each value and aggregate, over the rows that have the value.
Node Translator::Pivot(const Node& pivot) {
  const Nodes& aggregates = pivot.children[1].children;
  const Nodes& columns = pivot.children[2].children;
  const Nodes keys = OtherColumns(pivot.children[0],
                                  Node(Kind::kList, "", {pivot.children[1], pivot.children[2]}));
  const bool of_numbers =
      std::ranges::all_of(Describe(QueryOf(spark::SelectFrom(aggregates, pivot.children[0]))),
                          [](const NamedType& column) {
                            const spark::Type type = SparkType(column.type);
                            return type.IsNumeric() || type == spark::kBoolean;
                          });
  Nodes items = keys;
  for (const Node& value : pivot.children[3].children) {
    const Node test = spark::CallOf(
        "<=>", NodesOf(columns.size() == 1 ? columns[0] : spark::CallOf("$row", columns), value));
    const std::string label =
        value.kind == Kind::kNamed
            ? value.text
            : Evaluate(spark::CallOf("nvl", NodesOf(spark::CastOf(value, spark::kString),
                                                    spark::Literal("null"))))
                  .ToString();
    for (const Node& aggregate : aggregates) {
      items.push_back(spark::NamedAs(
          aggregates.size() == 1 ? label : label + "_" + spark::ColumnName(aggregate, memory_),
          PivotCell(aggregate, test, of_numbers)));
    }
  }
  Node query = spark::SelectFrom(std::move(items), pivot.children[0]);
  query.children[0].Add(Kind::kGroupBy, Node(Kind::kList, "", keys));
  return query;
}

// A row for each set of columns.
Node Translator::Unpivot(const Node& unpivot) {
  const Nodes& values = unpivot.children[1].children;
  Nodes names = unpivot.children[2].children;
  names.insert(names.end(), values.begin(), values.end());
  Nodes rows;
  for (const Node& set : unpivot.children[3].children) {
    if (set.children.size() != values.size())
      spark::Fail("UNPIVOT_VALUE_SIZE_MISMATCH", "Each set must have {} columns", values.size());
    Nodes fields = NodesOf(spark::NamedAs(names[0].text, spark::Literal(set.text)));
    for (const Node& column : set.children)
      fields.push_back(spark::NamedAs(names[fields.size()].text, column));
    rows.push_back(spark::CallOf("struct", std::move(fields)));
  }
  Nodes items = OtherColumns(unpivot.children[0], unpivot.children[3]);
  items.push_back(spark::NamedAs(
      "", spark::CallOf("inline", NodesOf(spark::CallOf("$values", std::move(rows))))));
  items.back().clauses.emplace_back(Kind::kColumns, "", names);
  Node query = spark::SelectFrom(
      {}, spark::SubqueryOf(spark::SelectFrom(std::move(items), unpivot.children[0])));
  Nodes present;
  for (const Node& value : values) present.push_back(spark::CallOf("isnotnull", NodesOf(value)));
  if (unpivot.text != "include")
    query.children[0].Add(Kind::kWhere, spark::CallOf("or", std::move(present)));
  return query;
}

}  // namespace lakelet::engine
