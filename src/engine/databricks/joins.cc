// Translates joins.

#include <algorithm>

#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "spark/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::JoinType;
using spark::Kind;

constexpr auto kJoinTypes = std::to_array<std::pair<std::string_view, JoinType>>({
    {"inner", JoinType::INNER},
    {"left", JoinType::LEFT},
    {"right", JoinType::RIGHT},
    {"full", JoinType::OUTER},
    {"semi", JoinType::SEMI},
    {"anti", JoinType::ANTI},
});

spark::Type TypeOf(const Identifier& name, const Columns& columns) {
  const auto found =
      std::ranges::find_if(columns, [&](const NamedType& column) { return name == column.name; });
  return found != columns.end() ? SparkType(found->type) : spark::Type(spark::kVoid);
}

// DuckDB rounds a string to the type beside it, and a number to a FLOAT, and takes a BOOLEAN for a
// number.
bool DuckDbFindsMoreEqual(const spark::Type& left, const spark::Type& right) {
  const auto either_is = [&](const spark::Type& type) { return left == type || right == type; };
  return left != right && !either_is(spark::kVoid) &&
         (either_is(spark::kString) || either_is(spark::kBoolean) ||
          (either_is(spark::kFloat) && !either_is(spark::kDouble)));
}

}  // namespace

Relation Translator::JoinOf(const Node& join) {
  // The right side may use the columns of the left, and the condition those of both.
  Relation left = RelationOf(join.children[0]);
  Relation before = std::exchange(scopes_.back().from, std::move(left));
  Relation right = RelationOf(join.children[1]);
  scopes_.back().from =
      Join(JoinType::INNER, std::move(scopes_.back().from), std::move(right), nullptr);
  const Node* on = join.Find(Kind::kWhere);
  Expr condition = on != nullptr ? Condition(on->children[0]) : nullptr;
  Relation relation = std::exchange(scopes_.back().from, std::move(before));

  auto& result = relation->Cast<duckdb::JoinRef>();
  result.type =
      std::ranges::find(kJoinTypes, join.text, &std::pair<std::string_view, JoinType>::first)
          ->second;
  result.condition = std::move(condition);
  if (join.Has(Kind::kColumns) || join.Has(Kind::kNatural)) AddJoinKeys(join, result);
  if (!result.condition && result.using_columns.empty()) {
    if (result.type == JoinType::INNER) return relation;
    result.condition = Constant(Value(true));
  }
  result.ref_type = duckdb::JoinRefType::REGULAR;
  return relation;
}

// For USING and NATURAL. Where DuckDB's comparison of the keys is too loose, Spark's is added.
void Translator::AddJoinKeys(const Node& join, duckdb::JoinRef& result) {
  const auto columns_of = [&](const Relation& side) {
    return join.Has(Kind::kNatural) ? Describe(AllOf(side->Copy()))
                                    : DescribeInScope(AllOf(side->Copy())).value_or(Columns());
  };
  const Columns left = columns_of(result.left);
  const Columns right = columns_of(result.right);
  if (const Node* keys = join.Find(Kind::kColumns)) {
    result.using_columns = duckdb::StringsToIdentifiers(keys->Names());
  } else {
    for (const NamedType& column : left) {
      if (HasName(right, column.name, &NamedType::name))
        result.using_columns.emplace_back(column.name);
    }
  }

  // A key's bare name is the column of one side, so only the other side needs a name.
  duckdb::TableRef& other = result.type == JoinType::RIGHT ? *result.left : *result.right;
  for (const Identifier& key : result.using_columns) {
    if (!DuckDbFindsMoreEqual(TypeOf(key, left), TypeOf(key, right))) continue;
    if (result.type == JoinType::OUTER || other.type == duckdb::TableReferenceType::JOIN) {
      spark::Refuse(fmt::format("this join by `{}`, which is both {} and {}. Compare them with ON",
                                TextOf(key), TypeOf(key, left).Sql(), TypeOf(key, right).Sql()));
    }
    const bool is_table = other.type == duckdb::TableReferenceType::BASE_TABLE;
    if (other.alias.empty() && !is_table)
      other.alias = Identifier(fmt::format("lakelet:{}", ++serial_));
    Names column = other.alias.empty()
                       ? PartsOf(other.Cast<duckdb::BaseTableRef>().GetQualifiedName())
                       : Names{TextOf(other.alias)};
    column.push_back(TextOf(key));
    result.condition =
        And(std::move(result.condition),
            SparkCall("=", ListOf(ColumnRef({TextOf(key)}), ColumnRef(column)), Place(join)));
  }
}

}  // namespace lakelet::engine
