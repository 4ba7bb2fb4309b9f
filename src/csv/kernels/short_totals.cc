#include "csv/kernels/short_totals.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/short_totals.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void AddShort(const uint32_t* groups, const int64_t* values, size_t count, ShortTotals* totals) {
  const hn::CappedTag<int64_t, 4> longs;
  const hn::Repartition<int32_t, decltype(longs)> words;
  // These turn a value into what each of the totals takes: itself, 1, itself and its inverse.
  alignas(32) static constexpr std::array<int64_t, 4> kKept = {-1, 0, -1, -1};
  alignas(32) static constexpr std::array<int64_t, 4> kFlipped = {0, 1, 0, -1};
  HWY_UNROLL(8)
  for (size_t row = 0; row < count; ++row) {
    auto* const slot = reinterpret_cast<int64_t*>(totals + groups[row]);
    const auto value = hn::Set(longs, values[row]);
    HWY_UNROLL(2)
    for (size_t at = 0; at < kKept.size(); at += hn::MaxLanes(longs)) {
      const auto taken =
          hn::Xor(hn::And(value, hn::Load(longs, &kKept[at])), hn::Load(longs, &kFlipped[at]));
      const auto before = hn::Load(longs, slot + at);
      const auto sums = hn::Add(before, taken);
      // The high word of each is its sign, so the greater words make the greater number.
      const auto bounds =
          hn::BitCast(longs, hn::Max(hn::BitCast(words, before), hn::BitCast(words, taken)));
      if constexpr (hn::MaxLanes(longs) == 4) {
        hn::Store(hn::IfThenElse(hn::FirstN(longs, 2), sums, bounds), longs, slot);
      } else {
        hn::Store(at == 0 ? sums : bounds, longs, slot + at);
      }
    }
  }
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(AddShort);

void AddShortValues(const uint32_t* groups, const int64_t* values, size_t count,
                    ShortTotals* totals) {
  HWY_DYNAMIC_DISPATCH(AddShort)(groups, values, count, totals);
}

}  // namespace lakelet::csv
#endif
