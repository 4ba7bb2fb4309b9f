#include "engine/databricks/moments.h"

#include <duckdb/function/aggregate_function.hpp>

#include "spark/moments.h"

namespace lakelet::engine {
namespace {

using duckdb::AggregateFunction;
using duckdb::LogicalType;
using duckdb::string_t;

// The steps of an aggregate, as DuckDB's templates call them.
struct Summing {
  static bool IgnoreNull() { return true; }

  template <class Value, class Sums, class Self>
  static void Operation(Sums& sums, const Value& value, duckdb::AggregateUnaryInput& /*input*/) {
    sums.Add(value);
  }

  template <class Value, class Sums, class Self>
  static void ConstantOperation(Sums& sums, const Value& value,
                                duckdb::AggregateUnaryInput& /*input*/, duckdb::idx_t count) {
    for (duckdb::idx_t i = 0; i < count; ++i) sums.Add(value);
  }

  template <class X, class Y, class Sums, class Self>
  static void Operation(Sums& sums, const X& x, const Y& y,
                        duckdb::AggregateBinaryInput& /*input*/) {
    sums.Add(x, y);
  }

  template <class Sums, class Self>
  static void Combine(const Sums& source, Sums& target, duckdb::AggregateInputData& /*input*/) {
    if (target.IsEmpty()) {
      target = source;
    } else {
      target.Merge(source);
    }
  }

  template <class Result, class Sums>
  static void Finalize(Sums& sums, Result& result, duckdb::AggregateFinalizeData& data) {
    if (sums.IsEmpty()) return data.ReturnNull();
    Sums total;  // Spark merges even its only partition, which rounds the mean
    total.Merge(sums);
    result = duckdb::StringVector::AddStringOrBlob(
        data.result, string_t(reinterpret_cast<const char*>(&total), sizeof total));
  }
};

}  // namespace

void RegisterMoments(duckdb::ExtensionLoader& loader) {
  AggregateFunction single =
      AggregateFunction::UnaryAggregate<spark::Moments, double, string_t, Summing>(
          LogicalType::DOUBLE, LogicalType::BLOB);
  single.SetName("lakelet_moments");
  loader.RegisterFunction(std::move(single));
  AggregateFunction pairs =
      AggregateFunction::BinaryAggregate<spark::PairMoments, double, double, string_t, Summing>(
          LogicalType::DOUBLE, LogicalType::DOUBLE, LogicalType::BLOB);
  pairs.SetName("lakelet_pair_moments");
  loader.RegisterFunction(std::move(pairs));
}

}  // namespace lakelet::engine
