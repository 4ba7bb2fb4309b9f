#include "engine/csv/guess_rule.h"

#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include <algorithm>
#include <set>

#include "engine/csv/csv_session.h"
#include "engine/csv/scan_state.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalOperatorType;
using Guess = std::pair<const CsvRelation*, size_t>;

// What a plan does with guessed columns.
struct Uses : duckdb::ClientContextState {
  void Add(duckdb::LogicalOperator& op) {
    for (auto& child : op.children) Add(*child);
    if (const CsvScanData* data = CsvScanData::Of(op))
      AddScan(op.Cast<duckdb::LogicalGet>(), *data);

    duckdb::LogicalOperatorVisitor::EnumerateExpressions(op, [&](auto* expression) {
      duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
          **expression, [&](const duckdb::BoundColumnRefExpression& reference) {
            const auto origin = origins.find(reference.Binding());
            if (origin == origins.end()) return;
            referenced.insert(origin->second);
            if (op.type == LogicalOperatorType::LOGICAL_FILTER) filtered.insert(origin->second);
          });
    });
    if (op.type != LogicalOperatorType::LOGICAL_PROJECTION) return;
    const auto bindings = op.GetColumnBindings();
    for (size_t i = 0; i < bindings.size(); ++i) {
      duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
          *op.expressions[i], [&](const duckdb::BoundColumnRefExpression& reference) {
            const auto origin = origins.find(reference.Binding());
            if (origin != origins.end()) origins.emplace(bindings[i], Guess(origin->second));
          });
    }
  }

  void AddScan(const duckdb::LogicalGet& get, const CsvScanData& data) {
    relations.insert(data.relation.get());
    for (size_t i = 0; i < get.GetColumnIds().size(); ++i) {
      const auto column = data.ColumnOf(get.GetColumnIds()[i].GetPrimaryIndex());
      if (!column || !data.relation->IsGuess(*column)) continue;
      const Guess guess{data.relation.get(), *column};
      origins.emplace(duckdb::ColumnBinding(get.table_index, duckdb::ProjectionIndex(i)), guess);
      scanned.insert(guess);
    }
  }

  duckdb::column_binding_map_t<Guess> origins;
  std::set<const CsvRelation*> relations;
  std::set<Guess> scanned;
  std::set<Guess> referenced;
  std::set<Guess> filtered;
};

Uses& BeforeOptimizing(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<Uses>("lakelet_csv_uses");
}

void RequireAll(const std::set<Guess>& needed, const std::set<Guess>& present) {
  for (const Guess& guess : needed) {
    if (!present.contains(guess)) guess.first->Contradict();
  }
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
  RequireAll(uses.scanned, uses.referenced);
}

void CheckGuessesUsedInOptimizing(duckdb::ClientContext& context, duckdb::LogicalOperator& plan) {
  const Uses& before = BeforeOptimizing(context);
  if (before.scanned.empty()) return;
  Uses after;
  after.Add(plan);
  for (const Guess& guess : before.scanned) {
    if (!after.relations.contains(guess.first)) guess.first->Contradict();
  }
  RequireAll(before.filtered, after.scanned);
}

}  // namespace lakelet::engine
