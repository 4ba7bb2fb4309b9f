#include "csv/totals.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "csv/fields.h"

namespace lakelet::csv {
namespace {

constexpr size_t kGroupsInCache = 32768;

template <class Totals>
void MakeReady(LargeVector<Totals>& totals, const uint32_t* groups, size_t count, uint32_t end) {
  if (totals.size() < end) totals.resize(end);
  if (end <= kGroupsInCache) return;
  for (size_t row = 0; row < count; ++row) hwy::Prefetch(&totals[groups[row]]);
}

// Where there is one group, its totals can stay in registers.
void AddToOnlyGroup(const uint32_t* groups, const int64_t* values, size_t count, bool with_bounds,
                    ShortTotals& totals) {
  ShortTotals sums = totals;
  for (size_t row = 0; row < count; ++row) {
    sums.sum += values[row];
    sums.count += groups[row];
  }
  for (size_t row = 0; with_bounds && row < count; ++row) {
    if (groups[row] == 0) continue;
    sums.max = std::max(sums.max, values[row]);
    sums.inverted_min = std::max(sums.inverted_min, ~values[row]);
  }
  totals = sums;
}

}  // namespace

void IntegerTotals::Add(const uint32_t* groups, const int64_t* values, size_t count,
                        uint32_t group_end, bool with_bounds, bool are_short) {
  constexpr uint64_t kShortValuesThatFit = (uint64_t{1} << 32) - kBatchRows;
  if (!are_short || short_rows_ >= kShortValuesThatFit) {
    MakeReady(totals_, groups, count, group_end);
    return with_bounds ? AddEach<true>(groups, values, count)
                       : AddEach<false>(groups, values, count);
  }
  MakeReady(short_totals_, groups, count, group_end);
  short_rows_ += count;
  if (group_end == 2) {
    AddToOnlyGroup(groups, values, count, with_bounds, short_totals_[1]);
  } else {
    AddShortValues(groups, values, count, short_totals_.data());
  }
}

template <bool kBounds>
void IntegerTotals::AddEach(const uint32_t* groups, const int64_t* values, size_t count) {
  Totals* const all = totals_.data();
#pragma GCC unroll 8
  for (size_t row = 0; row < count; ++row) {
    Totals& totals = all[groups[row]];
    const int64_t value = values[row];
    ++totals.count;
    if constexpr (kBounds) {
      totals.min = std::min(totals.min, value);
      totals.max = std::max(totals.max, value);
    }
    if (__builtin_add_overflow(totals.sum, value, &totals.sum)) [[unlikely]]
      Wrap(groups[row], value);
  }
}

IntegerTotals::Totals IntegerTotals::Of(uint32_t group) const {
  Totals totals = group < totals_.size() ? totals_[group] : Totals();
  if (group < short_totals_.size() && short_totals_[group].count > 0) {
    totals.count += short_totals_[group].count;
    totals.min = std::min(totals.min, ~short_totals_[group].inverted_min);
    totals.max = std::max(totals.max, short_totals_[group].max);
  }
  return totals;
}

[[gnu::noinline]] void IntegerTotals::Wrap(uint32_t group, int64_t value) {
  wraps_[group] += value > 0 ? 1 : -1;
}

Int128 IntegerTotals::Sum(uint32_t group) const {
  Int128 sum = group < short_totals_.size() ? short_totals_[group].sum : 0;
  if (group >= totals_.size()) return sum;
  const auto wrapped = wraps_.empty() ? wraps_.end() : wraps_.find(group);
  if (wrapped != wraps_.end()) sum += wrapped->second * (Int128{1} << 64);
  return sum + totals_[group].sum;
}

double IntegerTotals::RoundedSum(uint32_t group) const {
  const Int128 sum = Sum(group);
  const auto narrow = static_cast<int64_t>(sum);  // which converts without a call
  return narrow == sum ? static_cast<double>(narrow) : static_cast<double>(sum);
}

void DoubleTotals::Totals::Add(const Totals& other) {
  sum += other.sum;
  count += other.count;
  if (other.min < min || std::isnan(min)) min = other.min;
  if (other.max > max || std::isnan(other.max)) max = other.max;
}

void DoubleTotals::Add(const uint32_t* groups, const double* values, size_t count,
                       uint32_t group_end, bool with_bounds) {
  MakeReady(totals_, groups, count, group_end);
  Totals* const all = totals_.data();
  if (with_bounds) {
    for (size_t row = 0; row < count; ++row)
      all[groups[row]].Add({values[row], 1, values[row], values[row]});
  } else if (group_end == 2) {
    all[1].sum = std::accumulate(values, values + count, all[1].sum);
    all[1].count += static_cast<int64_t>(count);
  } else {
    for (size_t row = 0; row < count; ++row) {
      all[groups[row]].sum += values[row];
      ++all[groups[row]].count;
    }
  }
}

}  // namespace lakelet::csv
