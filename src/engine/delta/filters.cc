#include "engine/delta/filters.h"

#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/filter/table_filter_functions.hpp>

#include "engine/delta/types.h"

namespace lakelet::engine {
namespace {

using delta::Predicate;
using duckdb::Expression;
using duckdb::ExpressionClass;
using Kind = Predicate::Kind;

class Translator {
 public:
  Translator(const delta::Type& schema, const ColumnResolver& resolve)
      : schema_(schema), resolve_(resolve) {}

  Predicate Translate(const Expression& filter) const {
    if (filter.GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION) {
      Predicate all{.kind = filter.GetExpressionType() == ExpressionType::CONJUNCTION_OR
                                ? Kind::kOr
                                : Kind::kAnd};
      for (const auto& child : filter.Cast<duckdb::BoundConjunctionExpression>().GetChildren()) {
        all.children.push_back(Translate(*child));
      }
      return all;
    }
    if (filter.GetExpressionClass() == ExpressionClass::BOUND_OPERATOR) {
      return Operator(filter.Cast<duckdb::BoundOperatorExpression>());
    }
    if (filter.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
      return Function(filter.Cast<duckdb::BoundFunctionExpression>());
    }
    return Comparison(ExpressionType::COMPARE_EQUAL, filter,
                      duckdb::BoundConstantExpression(Value(true)));
  }

 private:
  std::optional<delta::ColumnPath> Column(const Expression& expression) const {
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION)
      return resolve_(expression);
    const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
    if (call.Function().GetName() != "struct_extract") return std::nullopt;
    std::optional<delta::ColumnPath> path = Column(*call.GetChildren()[0]);
    const Expression& key = *call.GetChildren()[1];
    if (!path || key.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return std::nullopt;
    path->push_back(key.Cast<duckdb::BoundConstantExpression>().GetValue().ToString());
    return path;
  }

  Predicate Comparison(ExpressionType type, const Expression& left, const Expression& right) const {
    constexpr auto kKinds = std::to_array<std::pair<ExpressionType, Kind>>({
        {ExpressionType::COMPARE_EQUAL, Kind::kEqual},
        {ExpressionType::COMPARE_NOT_DISTINCT_FROM, Kind::kEqual},
        {ExpressionType::COMPARE_NOTEQUAL, Kind::kNotEqual},
        {ExpressionType::COMPARE_LESSTHAN, Kind::kLess},
        {ExpressionType::COMPARE_LESSTHANOREQUALTO, Kind::kLessOrEqual},
        {ExpressionType::COMPARE_GREATERTHAN, Kind::kGreater},
        {ExpressionType::COMPARE_GREATERTHANOREQUALTO, Kind::kGreaterOrEqual},
    });
    if (right.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) {
      if (left.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return {};
      return Comparison(duckdb::FlipComparisonExpression(type), right, left);
    }
    const Value& value = right.Cast<duckdb::BoundConstantExpression>().GetValue();
    const std::optional<delta::ColumnPath> column = Column(left);
    const delta::Field* field = column ? delta::FindField(schema_, *column) : nullptr;
    const std::optional<delta::Scalar> scalar = ToScalar(value);
    if (!column || field == nullptr || !scalar || value.type() != ToDuckDbType(field->type))
      return {};
    for (const auto& [comparison, kind] : kKinds) {
      if (comparison == type) return {.kind = kind, .column = *column, .value = *scalar};
    }
    return {};
  }

  Predicate Operator(const duckdb::BoundOperatorExpression& filter) const {
    const auto& children = filter.GetChildren();
    const ExpressionType type = filter.GetExpressionType();
    if (type == ExpressionType::COMPARE_IN) {
      Predicate any{.kind = Kind::kOr};
      for (size_t i = 1; i < children.size(); ++i) {
        any.children.push_back(
            Comparison(ExpressionType::COMPARE_EQUAL, *children[0], *children[i]));
      }
      return any;
    }
    if (type == ExpressionType::OPERATOR_NOT) {
      return Comparison(ExpressionType::COMPARE_EQUAL, *children[0],
                        duckdb::BoundConstantExpression(Value(false)));
    }
    const bool is_null = type == ExpressionType::OPERATOR_IS_NULL;
    if (!is_null && type != ExpressionType::OPERATOR_IS_NOT_NULL) return {};
    const std::optional<delta::ColumnPath> column = Column(*children[0]);
    if (!column) return {};
    return {.kind = is_null ? Kind::kIsNull : Kind::kIsNotNull, .column = *column};
  }

  Predicate Function(const duckdb::BoundFunctionExpression& call) const {
    using Between = duckdb::BoundBetweenExpression;
    using Compare = duckdb::BoundComparisonExpression;
    if (Compare::IsComparison(call)) {
      return Comparison(call.GetExpressionType(), Compare::Left(call), Compare::Right(call));
    }
    if (call.GetExpressionType() == ExpressionType::COMPARE_BETWEEN) {
      const Expression& input = Between::Input(call);
      return {
          .children = {
              Comparison(Between::LowerComparisonType(call), input, Between::LowerBound(call)),
              Comparison(Between::UpperComparisonType(call), input, Between::UpperBound(call))}};
    }
    // A join marks the filters that it derives from its other side as optional.
    const duckdb::Identifier& name = call.Function().GetName();
    const Expression* inner = nullptr;
    if (call.BindInfo() && name == duckdb::OptionalFilterScalarFun::NAME) {
      inner = call.BindInfo()->Cast<duckdb::OptionalFilterFunctionData>().child_filter_expr.get();
    } else if (call.BindInfo() && name == duckdb::SelectivityOptionalFilterScalarFun::NAME) {
      inner = call.BindInfo()
                  ->Cast<duckdb::SelectivityOptionalFilterFunctionData>()
                  .child_filter_expr.get();
    }
    return inner == nullptr ? Predicate{} : Translate(*inner);
  }

  const delta::Type& schema_;
  const ColumnResolver& resolve_;
};

}  // namespace

Predicate ToPredicate(const Expression& filter, const delta::Type& schema,
                      const ColumnResolver& resolve) {
  return Translator(schema, resolve).Translate(filter);
}

}  // namespace lakelet::engine
