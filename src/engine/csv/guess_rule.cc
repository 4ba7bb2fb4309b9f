#include "engine/csv/guess_rule.h"

#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include <algorithm>
#include <set>

#include "engine/csv/csv_session.h"
#include "engine/csv/scan_state.h"
#include "engine/csv/sql_types.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalOperatorType;
using Guess = std::pair<const CsvRelation*, size_t>;

// Whether `call` casts text that is not wholly of the type, as `day = '2024-05-07 18:30'` does.
bool CastsTextWithLoss(const duckdb::BoundFunctionExpression& call) {
  if (!duckdb::BoundCastExpression::IsCast(call)) return false;
  const duckdb::Expression& source = duckdb::BoundCastExpression::Child(call);
  const csv::ColumnType target = DecodingOf(call.GetReturnType(), {});
  if (source.GetExpressionClass() != duckdb::ExpressionClass::BOUND_CONSTANT ||
      (target.id != csv::TypeId::kInteger && target.id != csv::TypeId::kDate)) {
    return false;
  }
  const duckdb::Value& value = source.Cast<duckdb::BoundConstantExpression>().GetValue();
  return value.type() == duckdb::LogicalType::VARCHAR && !value.IsNull() &&
         !csv::ParseAsInteger(duckdb::StringValue::Get(value), target, {});
}

// What a plan does with guessed columns.
struct Uses : duckdb::ClientContextState {
  void Add(duckdb::LogicalOperator& op) {
    for (auto& child : op.children) Add(*child);
    if (const CsvScanData* data = CsvScanData::Of(op))
      AddScan(op.Cast<duckdb::LogicalGet>(), *data);
    has_limit |= op.type == LogicalOperatorType::LOGICAL_LIMIT;
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        op, [&](auto* each) { AddExpression(**each); });
    if (op.type == LogicalOperatorType::LOGICAL_FILTER) {
      for (const auto& condition : op.expressions) filtered.merge(OriginsOf(*condition));
    } else if (op.type == LogicalOperatorType::LOGICAL_PROJECTION) {
      const auto bindings = op.GetColumnBindings();
      for (size_t i = 0; i < bindings.size(); ++i)
        origins[bindings[i]] = OriginsOf(*op.expressions[i]);
    }
  }

  void AddScan(const duckdb::LogicalGet& get, const CsvScanData& data) {
    relations.insert(data.relation.get());
    for (size_t i = 0; i < get.GetColumnIds().size(); ++i) {
      const auto column = data.ColumnOf(get.GetColumnIds()[i].GetPrimaryIndex());
      if (!column || !data.relation->IsGuess(*column)) continue;
      const Guess guess{data.relation.get(), *column};
      origins[duckdb::ColumnBinding(get.table_index, duckdb::ProjectionIndex(i))] = {guess};
      scanned.insert(guess);
    }
  }

  void AddExpression(const duckdb::Expression& expression) {
    if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_CONSTANT) {
      const duckdb::Value& value = expression.Cast<duckdb::BoundConstantExpression>().GetValue();
      if (!value.type().IsNested()) constants.insert(value.ToString());
    } else if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_FUNCTION) {
      const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
      casts_with_loss |= CastsTextWithLoss(call);
      uses_sequence |= call.Function().GetName() == "nextval";
    }
    duckdb::ExpressionIterator::EnumerateChildren(
        expression, [&](const duckdb::Expression& child) { AddExpression(child); });
  }

  std::set<Guess> OriginsOf(const duckdb::Expression& expression) const {
    std::set<Guess> all;
    duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
        expression, [&](const duckdb::BoundColumnRefExpression& reference) {
          const auto origin = origins.find(reference.Binding());
          if (origin != origins.end()) all.insert(origin->second.begin(), origin->second.end());
        });
    return all;
  }

  duckdb::column_binding_map_t<std::set<Guess>> origins;
  std::set<const CsvRelation*> relations;
  std::set<Guess> scanned;
  std::set<Guess> filtered;
  std::set<std::string> constants;
  bool has_limit = false;
  bool casts_with_loss = false;
  bool uses_sequence = false;
};

Uses& BeforeOptimizing(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<Uses>("lakelet_csv_uses");
}

}  // namespace

void CheckGuessesUsedInBinding(duckdb::ClientContext& context, duckdb::LogicalOperator& plan) {
  Uses& uses = BeforeOptimizing(context) = Uses();
  const std::vector<const CsvRelation*> guessed = CsvSession::Of(context).Guessed();
  // A view or a macro is bound again each time that it is used.
  if (guessed.empty() || plan.type == LogicalOperatorType::LOGICAL_CREATE_VIEW ||
      plan.type == LogicalOperatorType::LOGICAL_CREATE_MACRO) {
    return;
  }
  uses.Add(plan);
  for (const CsvRelation* relation : guessed) {
    if (!uses.relations.contains(relation)) relation->Contradict();
  }
  // A scan that stops early would not find out that a stored type, or such a cast, is wrong. And a
  // second run would not get a sequence's numbers back.
  const bool stores_types = plan.type == LogicalOperatorType::LOGICAL_CREATE_TABLE;
  const bool needs_certainty =
      uses.uses_sequence || (uses.has_limit && (stores_types || uses.casts_with_loss));
  for (const auto& [relation, column] : uses.scanned) {
    // All that binding leaves of `typeof(column)` is the name of the type.
    if (needs_certainty || uses.constants.contains(relation->Columns()[column].type.ToString())) {
      relation->Contradict();
    }
  }
}

void CheckGuessesUsedInOptimizing(duckdb::ClientContext& context, duckdb::LogicalOperator& plan) {
  const Uses& before = BeforeOptimizing(context);
  if (before.scanned.empty()) return;
  Uses after;
  after.Add(plan);
  for (const Guess& guess : before.scanned) {
    if (!after.relations.contains(guess.first)) guess.first->Contradict();
  }
  for (const Guess& guess : before.filtered) {
    if (!after.scanned.contains(guess)) guess.first->Contradict();
  }
}

}  // namespace lakelet::engine
