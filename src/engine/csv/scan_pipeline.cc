#include "engine/csv/scan_pipeline.h"

#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

namespace lakelet::engine {

using duckdb::BoundColumnRefExpression;
using duckdb::ExpressionIterator;
using duckdb::LogicalOperatorType;

bool CsvScanPipeline::Absorb(duckdb::LogicalOperator& op) {
  if (const CsvScanData* data = CsvScanData::Of(op))
    return AbsorbScan(op.Cast<duckdb::LogicalGet>(), *data);
  const bool is_filter = op.type == LogicalOperatorType::LOGICAL_FILTER;
  if (!is_filter && op.type != LogicalOperatorType::LOGICAL_PROJECTION) return false;
  if (!Absorb(*op.children[0])) return false;
  const auto bindings = op.GetColumnBindings();
  for (size_t i = 0; i < op.expressions.size(); ++i) {
    Expression inlined = Inline(*op.expressions[i]);
    if (!inlined) return false;
    (is_filter ? filters_.emplace_back() : meanings_[bindings[i]]) = std::move(inlined);
  }
  return true;
}

CsvScanPipeline::Expression CsvScanPipeline::Inline(const duckdb::Expression& expression) const {
  if (expression.IsVolatile() || expression.HasParameter()) return nullptr;
  Expression copy = expression.Copy();
  size_t size = 0;
  bool is_known = true;
  ExpressionIterator::VisitExpressionMutable<BoundColumnRefExpression>(
      copy, [&](BoundColumnRefExpression& reference, Expression& slot) {
        const auto meaning = meanings_.find(reference.Binding());
        is_known &= meaning != meanings_.end();
        if (is_known) slot = meaning->second->Copy();
      });
  ExpressionIterator::EnumerateExpression(copy, [&](duckdb::Expression& /*node*/) { ++size; });
  // Each projection can double the size of an expression.
  constexpr size_t kMostNodes = 1000;
  return is_known && size <= kMostNodes ? std::move(copy) : nullptr;
}

bool CsvScanPipeline::AbsorbScan(const duckdb::LogicalGet& get, const CsvScanData& data) {
  scan_ = &data;
  for (size_t column = 0; column < data.relation->Columns().size(); ++column) {
    if (data.relation->CanRejectRows(column)) return false;
  }
  for (size_t i = 0; i < get.GetColumnIds().size(); ++i) {
    const auto column = data.ColumnOf(get.GetColumnIds()[i].GetPrimaryIndex());
    if (!column) continue;
    columns_.push_back(*column);
    meanings_[duckdb::ColumnBinding(get.table_index, duckdb::ProjectionIndex(i))] =
        duckdb::make_uniq<duckdb::BoundReferenceExpression>(data.relation->Columns()[*column].type,
                                                            *column);
  }
  return !get.ordinality_idx.IsValid();
}

}  // namespace lakelet::engine
