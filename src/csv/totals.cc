#include "csv/totals.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>

namespace lakelet::csv {
namespace {

constexpr size_t kGroupsInCache = 32768;

template <class Totals>
void MakeReady(LargeVector<Totals>& totals, const uint32_t* groups, size_t count, uint32_t end) {
  if (totals.size() < end) totals.resize(end);
  if (end <= kGroupsInCache) return;
  for (size_t row = 0; row < count; ++row) hwy::Prefetch(&totals[groups[row]]);
}

}  // namespace

void IntegerTotals::Add(const uint32_t* groups, const int64_t* values, size_t count,
                        uint32_t group_end, bool with_bounds, bool are_short) {
  constexpr uint64_t kRowsUntilBoundsRest = 256;
  constexpr uint64_t kShortValuesThatFit = std::numeric_limits<int64_t>::max() / 100'000'000;
  MakeReady(totals_, groups, count, group_end);
  rows_ += count;
  may_wrap_ |= !are_short || rows_ > kShortValuesThatFit;
  if (!with_bounds) {
    AddEach<Bounds::kNone, true>(groups, values, count);
  } else if (rows_ < group_end * kRowsUntilBoundsRest) {
    AddEach<Bounds::kOftenMove, true>(groups, values, count);
  } else if (may_wrap_) {
    AddEach<Bounds::kSeldomMove, true>(groups, values, count);
  } else {
    AddEach<Bounds::kSeldomMove, false>(groups, values, count);
  }
}

template <IntegerTotals::Bounds kBounds, bool kMayWrap>
void IntegerTotals::AddEach(const uint32_t* groups, const int64_t* values, size_t count) {
  Totals* const all = totals_.data();
#pragma GCC unroll 8
  for (size_t row = 0; row < count; ++row) {
    Totals& totals = all[groups[row]];
    const int64_t value = values[row];
    ++totals.count;
    if constexpr (kBounds == Bounds::kSeldomMove) {
      if (value < totals.min) [[unlikely]]
        totals.min = value;
      if (value > totals.max) [[unlikely]]
        totals.max = value;
    } else if constexpr (kBounds == Bounds::kOftenMove) {
      totals.min = std::min(totals.min, value);
      totals.max = std::max(totals.max, value);
    }
    if constexpr (!kMayWrap) {
      totals.sum += value;
    } else if (__builtin_add_overflow(totals.sum, value, &totals.sum)) [[unlikely]] {
      Wrap(groups[row], value);
    }
  }
}

[[gnu::noinline]] void IntegerTotals::Wrap(uint32_t group, int64_t value) {
  wraps_[group] += value > 0 ? 1 : -1;
}

Int128 IntegerTotals::Sum(uint32_t group) const {
  const auto wrapped = wraps_.empty() ? wraps_.end() : wraps_.find(group);
  return Of(group).sum + (wrapped == wraps_.end() ? 0 : wrapped->second * (Int128{1} << 64));
}

void DoubleTotals::Totals::Add(const Totals& other) {
  sum += other.sum;
  count += other.count;
  if (other.min < min || std::isnan(min)) min = other.min;
  if (other.max > max || std::isnan(other.max)) max = other.max;
}

void DoubleTotals::Add(const uint32_t* groups, const double* values, size_t count,
                       uint32_t group_end) {
  MakeReady(totals_, groups, count, group_end);
  for (size_t row = 0; row < count; ++row) {
    totals_[groups[row]].Add({values[row], 1, values[row], values[row]});
  }
}

}  // namespace lakelet::csv
