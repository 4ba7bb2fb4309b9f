#include "csv/kernels/moments.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/moments.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::Full128<uint8_t>;
using Shorts = hn::Full128<int16_t>;

constexpr size_t kDateBytes = 10;
constexpr size_t kMinuteBytes = 16;
constexpr size_t kSecondBytes = 19;
constexpr size_t kMostBytes = 26;

// The 32 bytes from offset `32 - n` mask the first `n`.
alignas(64) constexpr auto kFirstBytes = [] {
  std::array<uint8_t, 64> table{};
  std::fill_n(table.begin(), 32, 0xFF);
  return table;
}();

// The calendar repeats every 400 years. For each of their months, and the next, its first day.
constexpr int kMonthsInCycle = 400 * 12;
constexpr auto kMonthStarts = [] {
  std::array<int32_t, kMonthsInCycle + 1> starts{};
  for (int month = 0; month <= kMonthsInCycle; ++month) {
    const std::chrono::sys_days day(std::chrono::year(month / 12) / ((month % 12) + 1) / 1);
    starts[month] = static_cast<int32_t>(day.time_since_epoch().count());
  }
  return starts;
}();
constexpr int64_t kDaysInCycle = kMonthStarts.back() - kMonthStarts.front();

// How a batch's first field is written.
struct Pattern {
  Pattern(std::string_view first, const ColumnType& type) {
    const bool year_first = type.order == DateOrder::kYearFirst;
    const auto one_of = [&](size_t at, std::string_view choices) {
      return at < first.size() && choices.find(first[at]) != std::string_view::npos ? first[at]
                                                                                    : choices[0];
    };
    std::string shape = year_first ? "YYYY-MM-DD" : "DD-MM-YYYY";
    if (type.order == DateOrder::kMonthFirst) shape = "MM-DD-YYYY";
    std::ranges::replace(shape, '-', one_of(shape.find('-'), "-/."));
    shape += one_of(kDateBytes, " T");
    shape += "hh:mm:ss.ffffff";

    order.fill(0x80);  // which gives zeros
    size_t half = 0;
    for (const std::string_view parts : {"YMDhm", "sf"}) {
      uint8_t* next = &order[half];
      for (const char part : parts) {
        for (size_t at = half; at < shape.size(); ++at) {
          if (shape[at] != part) continue;
          *next++ = at - half;
          shape[at] = '0';
          most[at] = 9;
        }
      }
      half = 16;
    }
    std::ranges::copy(shape, text.begin());

    const auto bit = [](size_t length) { return uint32_t{1} << length; };
    if (type.id != TypeId::kTimestampTz) lengths = bit(kDateBytes);
    if (type.id == TypeId::kDate) return;
    lengths |=
        bit(kMinuteBytes) | bit(kSecondBytes) | (bit(kMostBytes + 1) - bit(kSecondBytes + 2));
    if (type.id == TypeId::kTimestampTz) TakeZone(first, type.order);
  }

  void TakeZone(std::string_view first, DateOrder date_order) {
    const size_t start =
        std::min(first.find_first_not_of("0123456789:.", kMinuteBytes), first.size());
    const auto zoned = ParseMoment(first, date_order);
    const auto local = ParseMoment(first.substr(0, start), date_order);
    zone = first.substr(start);
    // `pm` would not mean the same in every row.
    if (!zoned || !local || !zoned->has_zone || local->has_zone ||
        zone.find_first_of("mM") != std::string_view::npos) {
      lengths = 0;
      return;
    }
    offset = zoned->Timestamp() - local->Timestamp();
  }

  alignas(16) std::array<uint8_t, 32> text{};   // with '0' for each digit
  alignas(16) std::array<uint8_t, 32> most{};   // that each byte may differ by
  alignas(16) std::array<uint8_t, 32> order{};  // brings the digits of each half together
  uint32_t lengths = 0;  // a bit for each that a field may have, without its zone
  std::string_view zone;
  int64_t offset = 0;  // that the zone adds
};

template <bool kHasTime>
void DecodeWith(const Fields& column, const Pattern& pattern, int64_t* values, RowList& doubts) {
  const Fields fields = column;
  const auto tens_and_ones = hn::BitCast(hn::Full128<int8_t>(), hn::Set(Shorts(), 10 | (1 << 8)));
  for (uint32_t row = 0; row < fields.count; ++row) {
    const std::string_view field = fields[row];
    const size_t length = field.size() - pattern.zone.size();
    if (length > kMostBytes || ((pattern.lengths >> length) & 1) == 0 ||
        (!pattern.zone.empty() && !field.ends_with(pattern.zone))) {
      doubts.push_back(row);
      continue;
    }
    alignas(16) std::array<uint16_t, 16> pairs;
    auto excess = hn::Zero(Bytes());
    HWY_UNROLL(2)
    for (size_t at = 0; at < (kHasTime ? 32 : 16); at += 16) {
      const auto text = hn::LoadU(Bytes(), reinterpret_cast<const uint8_t*>(field.data()) + at);
      const auto digits = hn::And(hn::Xor(text, hn::Load(Bytes(), &pattern.text[at])),
                                  hn::LoadU(Bytes(), &kFirstBytes[32 - length + at]));
      excess = hn::Or(excess, hn::SaturatedSub(digits, hn::Load(Bytes(), &pattern.most[at])));
      const auto ordered = hn::TableLookupBytesOr0(digits, hn::Load(Bytes(), &pattern.order[at]));
      hn::Store(hn::SatWidenMulPairwiseAdd(Shorts(), ordered, tens_and_ones), Shorts(),
                reinterpret_cast<int16_t*>(&pairs[at / 2]));
    }
    const size_t century = pairs[0];
    const size_t month = pairs[2] - size_t{1};
    const size_t day = pairs[3] - size_t{1};
    const size_t in_cycle = ((((century % 4) * 100) + pairs[1]) * 12) + month;
    if (HWY_UNLIKELY(
            !hn::AllBits0(Bytes(), excess) || century + pairs[1] == 0 || month >= 12 ||
            std::cmp_greater_equal(day, kMonthStarts[in_cycle + 1] - kMonthStarts[in_cycle]) ||
            (kHasTime && (pairs[4] >= 24 || pairs[5] >= 60 || pairs[8] >= 60)))) {
      doubts.push_back(row);
      continue;
    }
    const auto days =
        static_cast<int64_t>((century / 4 * kDaysInCycle) + day) + kMonthStarts[in_cycle];
    if constexpr (kHasTime) {
      const int64_t seconds = (((((days * 24) + pairs[4]) * 60) + pairs[5]) * 60) + pairs[8];
      const int fraction = (((pairs[9] * 100) + pairs[10]) * 100) + pairs[11];
      values[row] = (seconds * 1'000'000) + fraction + pattern.offset;
    } else {
      values[row] = days;
    }
  }
}

void Decode(const Fields& fields, const ColumnType& type, int64_t* values, RowList& doubts) {
  size_t first = 0;
  while (first + 1 < fields.count && fields[first].size() < kDateBytes) ++first;
  const Pattern pattern(fields.count > 0 ? fields[first] : "", type);
  (type.id == TypeId::kDate ? DecodeWith<false> : DecodeWith<true>)(fields, pattern, values,
                                                                    doubts);
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(Decode);

void DecodeMoments(const Fields& fields, const ColumnType& type, int64_t* values, RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(Decode)(fields, type, values, doubts);
}

}  // namespace lakelet::csv
#endif
