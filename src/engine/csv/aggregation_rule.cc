#include "engine/csv/aggregation_rule.h"

#include <duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/optimizer/column_binding_replacer.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>

#include <algorithm>

#include "engine/csv/aggregation.h"
#include "engine/csv/measure_totals.h"
#include "engine/csv/scan_pipeline.h"

namespace lakelet::engine {
namespace {

using duckdb::BoundColumnRefExpression;
using duckdb::BoundReferenceExpression;
using duckdb::ColumnBinding;
using duckdb::ExpressionIterator;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using duckdb::LogicalType;
using duckdb::make_uniq;
using duckdb::ProjectionIndex;
using Expression = duckdb::unique_ptr<duckdb::Expression>;
using Plan = duckdb::unique_ptr<LogicalOperator>;
using Statistic = CsvAggregation::Statistic;

size_t IndexOfAdded(std::vector<size_t>& all, size_t item) {
  const size_t index = std::ranges::find(all, item) - all.begin();
  if (index == all.size()) all.push_back(item);
  return index;
}

// Builds, for one aggregate: a projection, over a merging aggregate, over an aggregating scan.
class Rewrite {
 public:
  Rewrite(duckdb::Optimizer& optimizer, duckdb::LogicalAggregate& original)
      : optimizer_(optimizer), original_(original) {}

  // Null if the rule does not apply.
  Plan Build() {
    if (original_.grouping_sets.size() > 1 || !original_.grouping_functions.empty() ||
        !pipeline_.Absorb(*original_.children[0])) {
      return nullptr;
    }
    duckdb::Binder& binder = optimizer_.binder;
    scan_index_ = binder.GenerateTableIndex();
    merge_ = make_uniq<duckdb::LogicalAggregate>(
        binder.GenerateTableIndex(), binder.GenerateTableIndex(), duckdb::vector<Expression>());
    merge_->grouping_sets = original_.grouping_sets;
    duckdb::vector<Expression> results;
    for (const Expression& group : original_.groups) results.push_back(AddGroup(*group));
    for (const Expression& call : original_.expressions) {
      Expression result = AddAggregate(call->Cast<duckdb::BoundAggregateExpression>());
      results.push_back(result ? Cast(std::move(result), call->GetReturnType()) : nullptr);
    }
    if (!std::ranges::all_of(results, [](const Expression& each) { return each != nullptr; }))
      return nullptr;

    for (Expression& filter : pipeline_.Filters())
      plan_->filters.push_back(OverInputs(std::move(filter)));
    // Keys and measures are decoded only in the rows that pass, but every value must be checked.
    for (const size_t column : pipeline_.Columns()) {
      const bool needs_check =
          Relation().IsGuess(column) || Relation().Columns()[column].type != LogicalType::VARCHAR;
      if (needs_check && !plan_->filters.empty()) IndexOfAdded(plan_->inputs, column);
    }
    if (plan_->keys.empty() && plan_->partials.empty()) return nullptr;

    merge_->children.push_back(BuildScan());
    merge_->SetEstimatedCardinality(original_.estimated_cardinality);
    auto projection =
        make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(), std::move(results));
    projection->children.push_back(std::move(merge_));
    projection->SetEstimatedCardinality(original_.estimated_cardinality);
    projection->ResolveOperatorTypes();
    return projection;
  }

 private:
  const CsvRelation& Relation() const { return *pipeline_.Scan().relation; }

  // The scan groups by the columns that a group uses, and the merge computes it from them.
  Expression AddGroup(const duckdb::Expression& group) {
    Expression key = pipeline_.Inline(group);
    if (!key) return nullptr;
    plan_->has_computed_keys |= key->GetExpressionClass() != duckdb::ExpressionClass::BOUND_REF;
    ExpressionIterator::VisitExpressionMutable<BoundReferenceExpression>(
        key, [&](BoundReferenceExpression& column, Expression& slot) {
          slot = Reference(column.GetReturnType(), scan_index_,
                           IndexOfAdded(plan_->keys, column.Index()));
        });
    merge_->groups.push_back(std::move(key));
    return Reference(group.GetReturnType(), merge_->group_index, merge_->groups.size() - 1);
  }

  Expression AddAggregate(const duckdb::BoundAggregateExpression& call) {
    if (call.IsDistinct() || call.GetFilter() || call.GetOrderBys() ||
        call.StateExportMode() != duckdb::AggregateStateExportMode::NONE) {
      return nullptr;
    }
    const duckdb::Identifier& name = call.Function().GetName();
    if (name == "count_star") return Count(Statistic::kRows, 0);
    Expression argument =
        call.GetChildren().size() == 1 ? pipeline_.Inline(*call.GetChildren()[0]) : nullptr;
    if (!argument) return nullptr;
    const LogicalType type = argument->GetReturnType();
    const size_t measure = AddMeasure(std::move(argument));
    if (name == "count") return Count(Statistic::kCount, measure);
    if (!CsvMeasureTotals::CanTotal(type)) return nullptr;
    if (name == "min" || name == "max") {
      plan_->measures[measure].needs_bounds = true;
      return Merged(name == "min" ? Statistic::kMin : Statistic::kMax, measure, type);
    }
    if (!type.IsNumeric()) return nullptr;
    if (name == "sum" || name == "sum_no_overflow") return Sum(measure, /*per_value=*/false);
    return name == "avg" || name == "mean" ? Sum(measure, /*per_value=*/true) : nullptr;
  }

  size_t AddMeasure(Expression argument) {
    for (size_t index = 0; index < arguments_.size(); ++index) {
      if (arguments_[index]->Equals(*argument)) return index;
    }
    CsvAggregation::Measure& measure = plan_->measures.emplace_back();
    measure.type = argument->GetReturnType();
    if (argument->GetExpressionClass() == duckdb::ExpressionClass::BOUND_REF) {
      measure.column = argument->Cast<BoundReferenceExpression>().Index();
    } else {
      measure.expression = OverInputs(argument->Copy());
    }
    arguments_.push_back(std::move(argument));
    return arguments_.size() - 1;
  }

  Expression OverInputs(Expression expression) {
    ExpressionIterator::VisitExpressionMutable<BoundReferenceExpression>(
        expression, [&](BoundReferenceExpression& column, Expression& /*slot*/) {
          column.IndexMutable() = IndexOfAdded(plan_->inputs, column.Index());
        });
    return expression;
  }

  // Over no rows at all a sum of counts is NULL.
  Expression Count(Statistic statistic, size_t measure) {
    auto count = make_uniq<duckdb::BoundOperatorExpression>(
        duckdb::ExpressionType::OPERATOR_COALESCE, LogicalType::BIGINT);
    count->GetChildrenMutable().push_back(
        Cast(Merged(statistic, measure, LogicalType::DOUBLE), LogicalType::BIGINT));
    count->GetChildrenMutable().push_back(
        make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BIGINT(0)));
    return count;
  }

  // The sum or, `per_value`, the mean. The exact part is divided only once, and so rounded only
  // once.
  Expression Sum(size_t index, bool per_value) {
    const CsvAggregation::Measure& measure = plan_->measures[index];
    const auto count = [&] { return Merged(Statistic::kCount, index, LogicalType::DOUBLE); };
    LogicalType type = measure.type.IsIntegral() ? LogicalType::HUGEINT : measure.type;
    if (type.id() == duckdb::LogicalTypeId::DECIMAL) {
      type = LogicalType::DECIMAL(csv::Numeral::kMaxDecimalDigits,
                                  duckdb::DecimalType::GetScale(type));
    }
    Expression sum = Merged(Statistic::kSum, index, type);
    if (per_value) sum = Call("/", Cast(std::move(sum), LogicalType::DOUBLE), count());
    if (type != LogicalType::DOUBLE || !measure.column) return sum;

    const int scale = Relation().Columns()[*measure.column].decode_as.scale.value_or(0);
    Expression divisor =
        make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::DOUBLE(std::pow(10.0, scale)));
    if (per_value) divisor = Call("*", std::move(divisor), count());
    return Call("+", Call("/", Merged(Statistic::kScaledSum, index, type), std::move(divisor)),
                std::move(sum));
  }

  // A statistic over all partial results, each of which has the given type.
  Expression Merged(Statistic statistic, size_t measure, const LogicalType& type) {
    std::vector<CsvAggregation::Partial>& partials = plan_->partials;
    const auto found = std::ranges::find_if(partials, [&](const CsvAggregation::Partial& partial) {
      return partial.statistic == statistic && partial.measure == measure;
    });
    const size_t index = found - partials.begin();
    if (found == partials.end()) {
      partials.push_back({statistic, measure, type});
      const char* bound = statistic == Statistic::kMin ? "min" : "max";
      const bool is_bound = statistic == Statistic::kMin || statistic == Statistic::kMax;
      merge_->expressions.push_back(Aggregate(
          is_bound ? bound : "sum", Reference(type, scan_index_, plan_->keys.size() + index)));
    }
    return Reference(merge_->expressions[index]->GetReturnType(), merge_->aggregate_index, index);
  }

  Plan BuildScan() {
    duckdb::vector<LogicalType> types;
    duckdb::vector<duckdb::Identifier> names;
    for (const size_t column : plan_->keys) {
      types.push_back(Relation().Columns()[column].type);
      names.emplace_back(Relation().Columns()[column].name);
    }
    for (const CsvAggregation::Partial& partial : plan_->partials) {
      types.push_back(partial.type);
      names.emplace_back(fmt::format("partial{}", names.size() - plan_->keys.size()));
    }
    auto get = make_uniq<duckdb::LogicalGet>(
        scan_index_, duckdb::BoundTableFunction(CsvAggregationFunction()),
        make_uniq<CsvAggregationData>(pipeline_.Scan(), plan_), types, names);
    for (size_t column = 0; column < types.size(); ++column) get->AddColumnId(column);
    get->SetEstimatedCardinality(original_.estimated_cardinality);
    return get;
  }

  static Expression Reference(const LogicalType& type, duckdb::TableIndex table, size_t column) {
    return make_uniq<BoundColumnRefExpression>(type, ColumnBinding(table, ProjectionIndex(column)));
  }

  Expression Cast(Expression value, const LogicalType& type) const {
    return duckdb::BoundCastExpression::AddCastToType(optimizer_.context, std::move(value), type);
  }

  Expression Call(const char* name, Expression left, Expression right) const {
    return optimizer_.BindScalarFunction(name, std::move(left), std::move(right));
  }

  Expression Aggregate(const char* name, Expression argument) const {
    duckdb::ClientContext& context = optimizer_.context;
    const auto& function = duckdb::Catalog::GetEntry<duckdb::AggregateFunctionCatalogEntry>(
        context, duckdb::QualifiedName(duckdb::Identifier::SystemCatalog(),
                                       duckdb::Identifier::DefaultSchema(), name));
    duckdb::vector<std::pair<duckdb::Identifier, Expression>> arguments;
    arguments.emplace_back(duckdb::Identifier(), std::move(argument));
    duckdb::ErrorData error;
    Expression call = duckdb::FunctionBinder(context).BindAggregateFunction(
        function, std::move(arguments), error);
    if (!call) error.Throw();
    return call;
  }

  duckdb::Optimizer& optimizer_;
  duckdb::LogicalAggregate& original_;
  CsvScanPipeline pipeline_;
  std::shared_ptr<CsvAggregation> plan_ = std::make_shared<CsvAggregation>();
  std::vector<Expression> arguments_;  // one for each measure
  duckdb::TableIndex scan_index_;
  duckdb::unique_ptr<duckdb::LogicalAggregate> merge_;
};

void Visit(duckdb::Optimizer& optimizer, Plan& op, duckdb::ColumnBindingReplacer& renames) {
  for (Plan& child : op->children) Visit(optimizer, child, renames);
  if (op->type != LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) return;
  if (Plan rewritten = Rewrite(optimizer, op->Cast<duckdb::LogicalAggregate>()).Build()) {
    renames.AddReplacements(op->GetColumnBindings(), rewritten->GetColumnBindings());
    op = std::move(rewritten);
  }
}

}  // namespace

void AggregateInsideCsvScans(duckdb::Optimizer& optimizer, Plan& plan) {
  duckdb::ColumnBindingReplacer renames;
  Visit(optimizer, plan, renames);
  if (!renames.replacement_bindings.empty()) renames.VisitOperator(*plan);
}

}  // namespace lakelet::engine
