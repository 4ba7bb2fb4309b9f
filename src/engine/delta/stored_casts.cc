#include "engine/delta/stored_casts.h"

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/cast/cast_function_set.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "engine/delta/row_builder.h"

namespace lakelet::engine {
namespace {

using BoundExpr = duckdb::unique_ptr<duckdb::Expression>;
using Cast = duckdb::BoundCastExpression;

struct Decoder final : duckdb::BoundCastData {
  Decoder(ClientContext& session, BoundExpr decode)
      : context(session), expression(std::move(decode)) {}

  duckdb::unique_ptr<BoundCastData> Copy() const override {
    return make_uniq<Decoder>(context, expression->Copy());
  }

  static bool Run(duckdb::Vector& source, duckdb::Vector& result, idx_t count,
                  duckdb::CastParameters& parameters) {
    const auto& decoder = parameters.cast_data->Cast<Decoder>();
    DataChunk input;
    input.data.emplace_back(source, 0, count);
    duckdb::ExpressionExecutor(decoder.context, *decoder.expression)
        .ExecuteExpression(input, result);
    return true;
  }

  ClientContext& context;
  BoundExpr expression;
};

}  // namespace

void IgnoreTimeZone(BoundExpr& expression) {
  duckdb::ExpressionIterator::EnumerateChildren(*expression,
                                                [](BoundExpr& child) { IgnoreTimeZone(child); });
  if (!Cast::IsCast(*expression)) return;
  auto& cast = expression->Cast<duckdb::BoundFunctionExpression>();
  const LogicalType target = cast.GetReturnType();
  if (duckdb::TypeVisitor::Contains(target, LogicalTypeId::TIMESTAMP_TZ) ||
      duckdb::TypeVisitor::Contains(Cast::SourceType(cast), LogicalTypeId::TIMESTAMP_TZ)) {
    expression = Cast::AddDefaultCastToType(std::move(Cast::ChildMutable(cast)), target);
  }
}

void DecodeVariants(ClientContext& context, BoundExpr& expression, const LogicalType& type) {
  const LogicalType source = expression->GetReturnType();
  duckdb::CastFunctionSet casts;
  for (const auto& [first, second] :
       {std::pair("value", "metadata"), std::pair("metadata", "value")}) {
    const auto stored =
        LogicalType::STRUCT({{first, LogicalType::BLOB}, {second, LogicalType::BLOB}});
    Expr bytes = Call("||", ListOf(ColumnRef({"v", "metadata"}), ColumnRef({"v", "value"})));
    BoundExpr decode = BindOver(context, {{"v", stored}},
                                Call("variant_bytes_to_variant", ListOf(std::move(bytes))),
                                LogicalType::VARIANT());
    casts.RegisterCastFunction(
        stored, LogicalType::VARIANT(),
        duckdb::BoundCastInfo(Decoder::Run, make_uniq<Decoder>(context, std::move(decode))));
  }
  duckdb::GetCastFunctionInput input(context);
  expression =
      Cast::Create(std::move(expression), type, casts.GetCastFunction(source, type, input));
}

}  // namespace lakelet::engine
