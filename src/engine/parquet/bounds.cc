#include "engine/parquet/bounds.h"

#include <cmath>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <utility>

namespace lakelet::engine {
namespace {

using duckdb::BaseStatistics;
using duckdb::NumericStats;
using duckdb::PhysicalType;
using duckdb::StringStats;
using parquet::Bound;
using parquet::Int128;

// Nothing if the bound is not one of this type.
template <class Number>
std::optional<Number> NumberOf(const Bound& bound) {
  if constexpr (std::is_floating_point_v<Number>) {
    return static_cast<Number>(std::get<double>(bound.value));
  } else {
    const Int128 wide = std::get<Int128>(bound.value);
    if constexpr (std::is_same_v<Number, duckdb::hugeint_t>) {
      return Number(static_cast<int64_t>(wide >> 64), static_cast<uint64_t>(wide));
    } else {
      const auto narrow = static_cast<Number>(wide);
      return Int128{narrow} == wide ? std::optional(narrow) : std::nullopt;
    }
  }
}

template <class Number>
void SetNumbers(const Bound& min, const Bound& max, BaseStatistics& statistics) {
  const std::optional<Number> low = NumberOf<Number>(min);
  const std::optional<Number> high = NumberOf<Number>(max);
  if (!low || !high) return;
  NumericStats::SetMin<Number>(statistics, *low);
  NumericStats::SetMax<Number>(statistics, *high);
}

// A bound may have been cut inside a character.
void SetTexts(const Bound& min, const Bound& max, BaseStatistics& statistics) {
  const auto& low = std::get<std::string>(min.value);
  const auto& high = std::get<std::string>(max.value);
  if (!duckdb::Value::StringIsValid(low) || !duckdb::Value::StringIsValid(high)) return;
  using enum duckdb::StringStatsType;
  StringStats::SetMin(statistics, low, min.is_exact ? EXACT_STATS : TRUNCATED_STATS);
  StringStats::SetMax(statistics, high, max.is_exact ? EXACT_STATS : TRUNCATED_STATS);
}

auto* SetterFor(PhysicalType type) {
  switch (type) {
    case PhysicalType::BOOL:
      return SetNumbers<bool>;
    case PhysicalType::INT8:
      return SetNumbers<int8_t>;
    case PhysicalType::INT16:
      return SetNumbers<int16_t>;
    case PhysicalType::INT32:
      return SetNumbers<int32_t>;
    case PhysicalType::INT64:
      return SetNumbers<int64_t>;
    case PhysicalType::INT128:
      return SetNumbers<duckdb::hugeint_t>;
    case PhysicalType::FLOAT:
      return SetNumbers<float>;
    case PhysicalType::DOUBLE:
      return SetNumbers<double>;
    default:
      return SetTexts;
  }
}

BaseStatistics Between(const duckdb::LogicalType& type, const std::optional<Bound>& min,
                       const std::optional<Bound>& max) {
  BaseStatistics statistics = BaseStatistics::CreateUnknown(type);
  if (min && max) SetterFor(type.InternalType())(*min, *max, statistics);
  return statistics;
}

}  // namespace

bool RulesOut(duckdb::ClientContext& context, const duckdb::TableFilter& filter,
              const duckdb::LogicalType& type, const parquet::ColumnChunk& chunk) {
  const auto none_passes = [&](const BaseStatistics& values) {
    const auto result = duckdb::ExpressionFilter::GetExpressionFilter(filter, "a Parquet scan")
                            .CheckStatistics(context, values);
    return result == duckdb::FilterPropagateResult::FILTER_ALWAYS_FALSE ||
           result == duckdb::FilterPropagateResult::FILTER_FALSE_OR_NULL;
  };
  BaseStatistics values = Between(type, chunk.min, chunk.max);
  if (chunk.nulls == 0) values.Set(duckdb::StatsInfo::CANNOT_HAVE_NULL_VALUES);
  if (chunk.nulls == chunk.values) values.Set(duckdb::StatsInfo::CANNOT_HAVE_VALID_VALUES);
  if (!none_passes(values)) return false;
  const Bound nan{.value = std::nan("")};
  return !type.IsFloating() || chunk.nans == 0 || none_passes(Between(type, nan, nan));
}

}  // namespace lakelet::engine
