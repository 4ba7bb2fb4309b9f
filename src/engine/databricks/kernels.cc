#include "engine/databricks/kernels.h"

#include <atomic>
#include <duckdb/common/serializer/deserializer.hpp>
#include <duckdb/common/serializer/serializer.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "engine/databricks/kernel_runner.h"
#include "engine/databricks/session.h"
#include "engine/internal/errors.h"
#include "spark/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::idx_t;
using duckdb::LogicalType;
using spark::Int128;

struct Bound final : duckdb::FunctionData {
  explicit Bound(const KernelCall& what) : call(what) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<Bound>(call); }
  bool Equals(const FunctionData& other) const override {
    const KernelCall& theirs = other.Cast<Bound>().call;
    return call.kernel == theirs.kernel && call.traits == theirs.traits &&
           call.zone == theirs.zone && (call.traits & spark::kVolatile) == 0;
  }

  KernelCall call;
  mutable std::atomic<int64_t> threads = 0;
};

struct Local final : duckdb::FunctionLocalState, KernelRunner {
  using KernelRunner::KernelRunner;

  bool has_run = false;
};

duckdb::unique_ptr<duckdb::FunctionLocalState> Start(
    duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression& expression,
    duckdb::FunctionData* data) {
  const KernelCall& call = data->Cast<Bound>().call;
  return duckdb::make_uniq<Local>(
      call, expression,
      spark::Environment{call.zone,
                         state.HasContext() ? ZoneRulesOf(*state.GetContext().db) : nullptr});
}

Int128 Widened(int64_t value) {
  return value;
}
Int128 Widened(const duckdb::hugeint_t& value) {
  return (Int128{value.upper} << 64) | value.lower;
}

template <class Left, class Right>
void Multiply(duckdb::DataChunk& input, const spark::Row& row, duckdb::Vector& result) {
  const auto left = input.data[0].Values<Left>();
  const auto right = input.data[1].Values<Right>();
  auto* products = duckdb::FlatVector::GetDataMutable<duckdb::hugeint_t>(result);
  const Int128 limit = spark::Pow10(spark::kMaxPrecision);
  for (idx_t i = 0, count = input.size(); i < count; ++i) {
    if (!left[i].IsValid() || !right[i].IsValid()) {
      duckdb::FlatVector::SetNull(result, i, true);
      continue;
    }
    const Int128 a = Widened(left[i].GetValue());
    const Int128 b = Widened(right[i].GetValue());
    Int128 product = 0;
    if (a == static_cast<int64_t>(a) && b == static_cast<int64_t>(b)) {
      product = Int128{static_cast<int64_t>(a)} * static_cast<int64_t>(b);
    } else if (__builtin_mul_overflow(a, b, &product) || product >= limit || product <= -limit) {
      spark::Fail("NUMERIC_VALUE_OUT_OF_RANGE", "A product does not fit {}", row.result.Sql());
    }
    products[i] =
        duckdb::hugeint_t(static_cast<int64_t>(product >> 64), static_cast<uint64_t>(product));
  }
}

void Execute(duckdb::DataChunk& input, duckdb::ExpressionState& state, duckdb::Vector& result) {
  using duckdb::hugeint_t;
  const Bound& bound = state.expr.Cast<duckdb::BoundFunctionExpression>().BindInfo()->Cast<Bound>();
  Local& local = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Local>();
  spark::Row& row = local.Row();
  if (!std::exchange(local.has_run, true)) row.partition = bound.threads++;
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  try {
    if (bound.call.kernel != nullptr) {
      local.Run(input, result);
    } else if (row.types[0].precision <= 18) {
      Multiply<int64_t, int64_t>(input, row, result);
    } else if (row.types[1].precision <= 18) {
      Multiply<hugeint_t, int64_t>(input, row, result);
    } else {
      Multiply<hugeint_t, hugeint_t>(input, row, result);
    }
  } catch (const Error& error) {
    throw ToDuckDb(error, bound.call.place);
  }
}

void Describe(duckdb::BoundScalarFunction& function, const KernelCall& call,
              const LogicalType& type) {
  function.SetReturnType(type);
  if ((call.traits & spark::kVolatile) != 0) function.SetVolatile();
}

// DuckDB copies and compares plans by serializing them. They never leave the process.
void Serialize(duckdb::Serializer& serializer,
               const duckdb::optional_ptr<duckdb::FunctionData> data,
               const duckdb::BoundScalarFunction& function) {
  const KernelCall& call = data->Cast<Bound>().call;
  serializer.WriteProperty(100, "kernel", std::bit_cast<uint64_t>(call.kernel));
  serializer.WriteProperty(101, "traits", uint64_t{call.traits});
  serializer.WriteProperty(102, "zone", std::bit_cast<uint64_t>(call.zone));
  serializer.WriteProperty(103, "type", function.GetReturnType());
}

duckdb::unique_ptr<duckdb::FunctionData> Deserialize(duckdb::Deserializer& deserializer,
                                                     duckdb::BoundScalarFunction& function) {
  KernelCall call;
  call.kernel = std::bit_cast<spark::Kernel>(deserializer.ReadProperty<uint64_t>(100, "kernel"));
  call.traits = deserializer.ReadProperty<uint64_t>(101, "traits");
  call.zone = std::bit_cast<const spark::Zone*>(deserializer.ReadProperty<uint64_t>(102, "zone"));
  Describe(function, call, deserializer.ReadProperty<LogicalType>(103, "type"));
  return duckdb::make_uniq<Bound>(call);
}

duckdb::unique_ptr<duckdb::FunctionData> RefuseByName(duckdb::BindScalarFunctionInput& /*input*/) {
  throw duckdb::BinderException("This function is a part of the databricks dialect");
}

duckdb::ScalarFunction KernelFunction(duckdb::bind_scalar_function_t bind) {
  duckdb::ScalarFunction function("lakelet:kernel", duckdb::vector<LogicalType>(),
                                  LogicalType::BOOLEAN, Execute, bind, nullptr, Start,
                                  LogicalType::ANY);
  function.SetQualifiedName(duckdb::QualifiedName("system", "main", function.GetName()));
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetFallible();
  function.SetSerializeCallback(Serialize);
  function.SetDeserializeCallback(Deserialize);
  return function;
}

}  // namespace

void RegisterKernels(duckdb::ExtensionLoader& loader) {
  loader.RegisterFunction(KernelFunction(RefuseByName));
}

BoundExpr BindKernel(duckdb::ClientContext& context, const KernelCall& call,
                     const LogicalType& type, BoundExprs arguments) {
  static const auto function =
      duckdb::make_shared_ptr<duckdb::ScalarFunction>(KernelFunction(nullptr));
  BoundExpr expression =
      duckdb::FunctionBinder(context).BindScalarFunction(function, std::move(arguments));
  auto& bound = expression->Cast<duckdb::BoundFunctionExpression>();
  Describe(bound.FunctionMutable(), call, type);
  bound.SetReturnType(type);
  bound.BindInfoMutable() = duckdb::make_uniq<Bound>(call);
  return expression;
}

duckdb::Exception ToDuckDb(const Error& error, duckdb::QueryLocation place) {
  duckdb::ErrorData data(ToDuckDb(error));
  data.AddQueryLocation(place);
  return {data.ExtraInfo(), data.Type(), data.RawMessage()};
}

}  // namespace lakelet::engine
