#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "csv/kernels/numbers.h"
#include "csv/powers_of_ten.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/long_numbers.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWindow = 32;
using Bytes = hn::CappedTag<uint8_t, kWindow>;
using Longs = hn::Repartition<uint64_t, Bytes>;
constexpr int kLanes = hn::MaxLanes(Bytes());

// The window from offset `n` masks the last `n` bytes.
alignas(64) constexpr auto kLastBytes = [] {
  std::array<uint8_t, size_t{2} * kWindow> table{};
  std::fill(table.begin() + kWindow, table.end(), 0xFF);
  return table;
}();

// Turns each 8 digit values, the first in the lowest byte, into their number.
HWY_INLINE hn::Vec<Longs> JoinDigits(hn::Vec<Bytes> digits) {
  const hn::Repartition<int8_t, Bytes> d8;
  const hn::Repartition<int16_t, Bytes> d16;
  const hn::Repartition<int32_t, Bytes> d32;
  const hn::Repartition<uint32_t, Bytes> u32;
  const auto pairs =
      hn::SatWidenMulPairwiseAdd(d16, digits, hn::BitCast(d8, hn::Set(d16, 10 | (1 << 8))));
  const auto fours =
      hn::WidenMulPairwiseAdd(d32, pairs, hn::BitCast(d16, hn::Set(d32, 100 | (1 << 16))));
  return hn::Add(hn::MulEven(hn::BitCast(u32, fours), hn::Set(u32, 10'000)),
                 hn::ShiftRight<32>(hn::BitCast(Longs(), fours)));
}

struct Plain {
  bool is_sound = false;  // a plain number, whose digits make less than 10^18
  bool is_negative = false;
  uint8_t whole_digits = 0;
  uint8_t decimals = 0;
};

// The digits of a number, eight to a word. A word with anything else in it is above 2^32.
struct alignas(kWindow) Eights {
  std::array<uint64_t, kWindow / 8> words;
};

// Judges all but the digits. It branches on nothing but a length that cannot be.
HWY_INLINE Plain Split(std::string_view field, hn::Vec<Bytes> point, Eights& eights) {
  const bool is_negative = *field.data() == '-';
  const size_t length = field.size() - (is_negative ? 1 : 0);
  if (HWY_UNLIKELY(length - 1 >= kWindow - 1)) {
    eights = {};
    return {};
  }
  const auto* const window =
      reinterpret_cast<const uint8_t*>(field.data() + field.size()) - kWindow;

  uint64_t points = uint64_t{1} << kWindow;
  for (int at = 0; at < kWindow; at += kLanes) {
    points |= hn::BitsFromMask(Bytes(), hn::Eq(hn::LoadU(Bytes(), window + at), point)) << at;
  }
  const size_t whole_digits = std::countr_zero(points >> (kWindow - length));
  const size_t has_point = whole_digits < length ? 1 : 0;
  const size_t decimals = length - whole_digits - has_point;
  // A number has a digit on each side of any point, and only one before it if that is a zero.
  const size_t most_whole_digits = field.data()[is_negative ? 1 : 0] == '0' ? 1 : kWindow;

  HWY_UNROLL(2)
  for (int at = 0; at < kWindow; at += kLanes) {
    const auto text = hn::BitwiseIfThenElse(hn::LoadU(Bytes(), &kLastBytes[decimals + at]),
                                            hn::LoadU(Bytes(), window + at),
                                            hn::LoadU(Bytes(), window + at - has_point));
    const auto digits = hn::And(hn::Xor(text, hn::Set(Bytes(), '0')),
                                hn::LoadU(Bytes(), &kLastBytes[length - has_point + at]));
    const auto excess = hn::SumsOf8(hn::SaturatedSub(digits, hn::Set(Bytes(), 9)));
    hn::Store(hn::Or(JoinDigits(digits), hn::ShiftLeft<32>(excess)), Longs(),
              &eights.words[at / 8]);
  }
  return {whole_digits - 1 < most_whole_digits && decimals >= has_point, is_negative,
          static_cast<uint8_t>(whole_digits), static_cast<uint8_t>(decimals)};
}

// Calls `use(row, plain, digits)`, where the digits have the number's sign. Two short loops keep
// more rows in flight than one long chain of dependent instructions would.
template <class Use>
HWY_INLINE void ForEachPlain(const Fields fields, char point_byte, const Use& use) {
  constexpr size_t kAtOnce = 128;
  const auto point = hn::Set(Bytes(), point_byte);
  std::array<Plain, kAtOnce> plains;
  std::array<Eights, kAtOnce> eights;
  for (size_t first = 0; first < fields.count; first += kAtOnce) {
    const size_t count = std::min(kAtOnce, fields.count - first);
    for (size_t i = 0; i < count; ++i) plains[i] = Split(fields[first + i], point, eights[i]);
    for (size_t i = 0; i < count; ++i) {
      const auto [beyond, high, middle, low] = eights[i].words;
      const uint64_t size = (((high * 100'000'000) + middle) * 100'000'000) + low;
      Plain plain = plains[i];
      const uint64_t negative = plain.is_negative ? 1 : 0;
      plain.is_sound = plain.is_sound && (beyond | ((middle | low) >> 32)) == 0 && high < 100 &&
                       size >= negative;
      use(first + i, plain, static_cast<int64_t>((size ^ (0 - negative)) + negative));
    }
  }
}

void DecodeLong(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
  ForEachPlain(fields, format.point,
               [&doubts, format, values](uint32_t row, Plain plain, int64_t digits) {
                 if (HWY_LIKELY(plain.is_sound && plain.decimals <= format.scale &&
                                plain.whole_digits <= format.digits - format.scale)) {
                   values[row] = digits * kIntegerPowers[format.scale - plain.decimals];
                 } else {
                   doubts.push_back(row);
                 }
               });
}

// `dividend - quotient * divisor`, rounded only once.
template <class V>
HWY_INLINE V Remainder(V dividend, V quotient, V divisor) {
  if constexpr (HWY_NATIVE_FMA) return hn::NegMulAdd(quotient, divisor, dividend);
  for (size_t i = 0; i < hn::Lanes(hn::DFromV<V>()); ++i) {
    const double exact = std::fma(-hn::ExtractLane(quotient, i), hn::ExtractLane(divisor, i),
                                  hn::ExtractLane(dividend, i));
    dividend = hn::InsertLane(dividend, i, exact);
  }
  return dividend;
}

// Divides in twice a double's precision. The remainder then shows whether the quotient is the
// nearest double, and whether it reads back as the digits.
void DecodeDouble(const Fields& fields, char point, double* values, RowList& doubts) {
  std::array<int64_t, kBatchRows> digits;
  ForEachPlain(fields, point, [&digits, values](uint32_t row, Plain plain, int64_t its_digits) {
    const bool is_sound = plain.is_sound && plain.decimals < kDoublePowers.size();
    digits[row] = is_sound ? its_digits : 0;
    values[row] =
        is_sound ? kDoublePowers[plain.decimals] : std::numeric_limits<double>::quiet_NaN();
  });
  using Doubles = hn::ScalableTag<double>;
  const hn::RebindToSigned<Doubles> integers;
  for (size_t row = fields.count; row % hn::Lanes(Doubles()) != 0; ++row) {
    digits[row] = 0;
    values[row] = 1;
  }
  const auto exponent_bits = hn::Set(integers, int64_t{0x7FF} << 52);
  const auto nearly_half = hn::Set(Doubles(), 0.4999999);
  for (size_t row = 0; row < fields.count; row += hn::Lanes(Doubles())) {
    const auto divisor = hn::LoadU(Doubles(), values + row);
    // Each part converts exactly, and so does what their sum loses.
    const auto whole = hn::LoadU(integers, &digits[row]);
    const auto small = hn::And(whole, hn::Set(integers, 0xFFFF));
    const auto large_part = hn::ConvertTo(Doubles(), hn::Sub(whole, small));
    const auto small_part = hn::ConvertTo(Doubles(), small);
    const auto high = hn::Add(large_part, small_part);
    const auto low = hn::Sub(small_part, hn::Sub(high, large_part));

    const auto rough = hn::Div(high, divisor);
    const auto quotient =
        hn::Add(rough, hn::Div(hn::Add(Remainder(high, rough, divisor), low), divisor));
    const auto remainder = hn::Abs(hn::Add(Remainder(high, quotient, divisor), low));
    // To the next double towards zero, which is never the wider gap.
    const auto smaller = hn::Sub(hn::BitCast(integers, quotient), hn::Set(integers, 1));
    const auto gap = hn::Mul(hn::BitCast(Doubles(), hn::And(smaller, exponent_bits)),
                             hn::Set(Doubles(), std::numeric_limits<double>::epsilon()));
    const auto sound = hn::And(hn::Lt(remainder, nearly_half),
                               hn::Lt(remainder, hn::Mul(hn::Mul(gap, divisor), nearly_half)));
    hn::StoreU(quotient, Doubles(), values + row);
    for (uint64_t bits = hn::BitsFromMask(Doubles(), hn::Not(sound)); bits != 0; bits &= bits - 1) {
      doubts.push_back(row + std::countr_zero(bits));
    }
  }
}

void ToDoubles(const int64_t* scaled, size_t count, int scale, double* values) {
  const hn::ScalableTag<double> doubles;
  const hn::RebindToSigned<decltype(doubles)> integers;
  const auto divisor = hn::Set(doubles, kDoublePowers[scale]);
  for (size_t row = 0; row < count; row += hn::Lanes(doubles)) {
    const auto whole = hn::ConvertTo(doubles, hn::LoadU(integers, scaled + row));
    hn::StoreU(hn::Div(whole, divisor), doubles, values + row);
  }
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(DecodeLong);
HWY_EXPORT(DecodeDouble);
HWY_EXPORT(ToDoubles);

void DecodeLongScaled(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(DecodeLong)(fields, format, values, doubts);
}

void DecodeDoubles(const Fields& fields, char point, double* values, RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(DecodeDouble)(fields, point, values, doubts);
}

void ScaledToDoubles(const int64_t* scaled, size_t count, int scale, double* values) {
  HWY_DYNAMIC_DISPATCH(ToDoubles)(scaled, count, scale, values);
}

}  // namespace lakelet::csv
#endif
