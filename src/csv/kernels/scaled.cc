#include "csv/kernels/scaled.h"

#include <array>
#include <cstring>

#include "csv/powers_of_ten.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/scaled.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint8_t kZeroLane = 0x80;  // as an index of TableLookupBytesOr0

// Turns each 8 digit values, the first in the lowest byte, into their number.
template <class D>
HWY_INLINE hn::Vec<D> JoinDigits(D words, hn::Vec<hn::Repartition<uint8_t, D>> digits) {
  const hn::Repartition<int8_t, D> d8;
  const hn::Repartition<int16_t, D> d16;
  const hn::Repartition<int32_t, D> d32;
  const hn::Repartition<uint32_t, D> u32;
  const auto pairs =
      hn::SatWidenMulPairwiseAdd(d16, digits, hn::BitCast(d8, hn::Set(d16, 10 | (1 << 8))));
  const auto fours =
      hn::WidenMulPairwiseAdd(d32, pairs, hn::BitCast(d16, hn::Set(d32, 100 | (1 << 16))));
  return hn::Add(hn::MulEven(hn::BitCast(u32, fours), hn::Set(u32, 10'000)),
                 hn::ShiftRight<32>(hn::BitCast(words, fours)));
}

// What each of the last 8 bytes of a field must be, for one scale. Repeated to fill 16 bytes.
struct ShortPattern {
  explicit ShortPattern(ScaledFormat format) {
    const int point = format.scale > 0 ? 7 - format.scale : 8;
    for (int i = 0; i < 16; ++i) {
      const int at = i % 8;
      zero[i] = at == point ? format.point : '0';
      most[i] = at == point ? 0 : 9;
      units[i] = at == point - 1 ? 0xFF : 0;
      above_units[i] = at < point - 1 ? 0xFF : 0;
      length_from[i] = 8 - at;
      span_byte[i] = i - at + 4;
      without_point[i] = point == 8 || at > point ? i : i - 1;
      if (point != 8 && at == 0) without_point[i] = kZeroLane;
    }
  }

  using Lanes = std::array<uint8_t, 16>;
  alignas(16) Lanes zero, most, units, above_units, length_from, span_byte, without_point;
};

void DecodeShort(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
  const hn::ScalableTag<uint64_t> words;
  const hn::Repartition<uint8_t, decltype(words)> bytes;
  const hn::RebindToSigned<decltype(bytes)> signed_bytes;
  const hn::Repartition<uint32_t, decltype(words)> halves;
  constexpr size_t kLanes = hn::MaxLanes(words);
  const size_t count = fields.count;

  // A plain loop fetches each field's last 8 bytes: gather instructions are slower.
  auto* const tails = reinterpret_cast<uint64_t*>(values);
  const char* const text = fields.text - 8;
  const size_t stride = fields.stride;
  std::array<uint32_t, 2 * kBatchRows> copied_pairs;
  const uint32_t* pairs = fields.marks;  // each field's two marks, one field after another
  if (stride == 2 && count % kLanes == 0) {
    HWY_UNROLL(8)
    for (size_t row = 0; row < count; ++row)
      std::memcpy(tails + row, text + pairs[(2 * row) + 1], 8);
  } else {
    HWY_UNROLL(4)
    for (size_t row = 0; row < count; ++row, pairs += stride) {
      std::memcpy(&copied_pairs[2 * row], pairs, 8);
      std::memcpy(tails + row, text + pairs[1], 8);
    }
    for (size_t row = count; row % kLanes != 0; ++row) {
      tails[row] = copied_pairs[2 * row] = copied_pairs[(2 * row) + 1] = 0;
    }
    pairs = copied_pairs.data();
  }

  std::array<uint8_t, kBatchRows / kLanes>
      doubtful{};  // a byte for each vector, a bit for each row
  const ShortPattern pattern(format);
  const auto zero = hn::LoadDup128(bytes, pattern.zero.data());
  const auto most = hn::LoadDup128(bytes, pattern.most.data());
  const auto units = hn::LoadDup128(bytes, pattern.units.data());
  const auto above_units = hn::LoadDup128(bytes, pattern.above_units.data());
  const auto length_from = hn::LoadDup128(bytes, pattern.length_from.data());
  const auto span_byte = hn::LoadDup128(bytes, pattern.span_byte.data());
  const auto without_point = hn::LoadDup128(bytes, pattern.without_point.data());

  const auto longest_span = hn::BitCast(bytes, hn::Set(words, (uint64_t{9} << 32) | UINT32_MAX));

  for (size_t row = 0; row < count; row += kLanes) {
    const auto tail = hn::BitCast(bytes, hn::LoadU(words, tails + row));
    const auto marks = hn::LoadU(halves, pairs + (2 * row));
    // In the high half of each word, the field's length plus one.
    const auto span =
        hn::Sub(marks, hn::BitCast(halves, hn::ShiftLeft<32>(hn::BitCast(words, marks))));

    const auto in_field = hn::BitCast(
        bytes,
        hn::VecFromMask(signed_bytes,
                        hn::Gt(hn::BitCast(signed_bytes, hn::TableLookupBytes(
                                                             hn::BitCast(bytes, span), span_byte)),
                               hn::BitCast(signed_bytes, length_from))));
    // The lowest byte of a mask is the one that a shift towards the higher bytes uncovers.
    const auto after_first = hn::BitCast(bytes, hn::ShiftLeft<8>(hn::BitCast(words, in_field)));
    const auto is_minus = hn::VecFromMask(bytes, hn::Eq(tail, hn::Set(bytes, '-')));
    const auto in_number = hn::Or(after_first, hn::AndNot(is_minus, in_field));
    const auto negative =
        hn::VecFromMask(words, hn::Ne(hn::BitCast(words, in_number), hn::BitCast(words, in_field)));
    const auto digits = hn::And(hn::Xor(tail, zero), in_number);
    const auto value = JoinDigits(words, hn::TableLookupBytesOr0(digits, without_point));

    const auto first_digit =
        hn::AndNot(hn::BitCast(bytes, hn::ShiftLeft<8>(hn::BitCast(words, in_number))), in_number);
    const auto leading_zero =
        hn::And(hn::And(first_digit, above_units), hn::VecFromMask(bytes, hn::Eq(tail, zero)));
    const auto misspelt =
        hn::Or3(hn::SaturatedSub(digits, most), hn::AndNot(in_number, units), leading_zero);
    const auto too_long =
        hn::BitCast(words, hn::SaturatedSub(hn::BitCast(bytes, span), longest_span));
    const auto minus_zero = hn::IfThenElseZero(hn::Eq(value, hn::Zero(words)), negative);
    const auto sound =
        hn::Eq(hn::Or3(hn::BitCast(words, misspelt), too_long, minus_zero), hn::Zero(words));

    hn::StoreU(hn::Sub(hn::Xor(value, negative), negative), words, tails + row);
    doubtful[row / kLanes] =
        static_cast<uint8_t>(hn::BitsFromMask(words, sound) ^ ((1 << kLanes) - 1));
  }

  const size_t vectors = (count + kLanes - 1) / kLanes;
  for (size_t first = 0; first < vectors; first += 8) {
    uint64_t bits = 0;
    std::memcpy(&bits, &doubtful[first], 8);
    for (; bits != 0; bits &= bits - 1) {
      const size_t bit = hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
      const size_t row = ((first + (bit / 8)) * kLanes) + (bit % 8);
      if (row < count) doubts.push_back(row);
    }
  }
}

// For each position of the point among 16 bytes (16 for none), the shuffle that closes its gap.
alignas(16) constexpr auto kWithoutPoint = [] {
  std::array<std::array<uint8_t, 16>, 17> table{};
  for (int point = 0; point <= 16; ++point) {
    for (int i = 0; i < 16; ++i) table[point][i] = point == 16 || i > point ? i : i - 1;
    if (point != 16) table[point][0] = kZeroLane;
  }
  return table;
}();

// The 16 bytes from offset `n` mask the last `n` bytes of a vector.
constexpr auto kLastBytes = [] {
  std::array<uint8_t, 32> table{};
  for (int i = 16; i < 32; ++i) table[i] = 0xFF;
  return table;
}();

void DecodeLong(const Fields& column, ScaledFormat format, int64_t* values, RowList& doubts) {
  const hn::Full128<uint8_t> bytes;
  const hn::Full128<uint64_t> words;
  const Fields fields = column;
  const auto point_digit = hn::Set(bytes, format.point ^ '0');
  std::array<uint32_t, kBatchRows> doubtful;
  size_t doubt_count = 0;

  for (size_t row = 0; row < fields.count; ++row) {
    const std::string_view field = fields[row];
    const int negative = *field.data() == '-' ? 1 : 0;
    const int length = static_cast<int>(field.size()) - negative;
    if (static_cast<unsigned>(length - 1) >= 16) {
      doubtful[doubt_count++] = row;
      continue;
    }
    const auto tail =
        hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(field.data() + field.size() - 16));
    const auto number =
        hn::And(hn::Xor(tail, hn::Set(bytes, '0')), hn::LoadU(bytes, kLastBytes.data() + length));
    const auto point = static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(
        hn::BitsFromMask(bytes, hn::Eq(number, point_digit)) | (1U << 16)));
    const auto digits =
        hn::TableLookupBytesOr0(number, hn::Load(bytes, kWithoutPoint[point].data()));
    const auto halves = JoinDigits(words, digits);
    const uint64_t value = (hn::GetLane(halves) * 100'000'000) + hn::ExtractLane(halves, 1);

    const int whole_digits = length - (16 - point);
    const int missing_decimals = format.scale - (15 - point) - (point >> 4);
    const bool all_digits =
        hn::AllTrue(bytes, hn::Eq(hn::SaturatedSub(digits, hn::Set(bytes, 9)), hn::Zero(bytes)));
    const bool leading_zero = (field.data()[negative] == '0') & (whole_digits > 1);
    const bool minus_zero = (value == 0) & (negative != 0);
    if (!all_digits || point == 15 || whole_digits < 1 || missing_decimals < 0 ||
        whole_digits > format.digits - format.scale || leading_zero || minus_zero) {
      doubtful[doubt_count++] = row;
      continue;
    }
    values[row] =
        static_cast<int64_t>(value) * kIntegerPowers[missing_decimals] * (1 - (2 * negative));
  }
  doubts.insert(doubts.end(), doubtful.data(), doubtful.data() + doubt_count);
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

HWY_EXPORT(DecodeShort);
HWY_EXPORT(DecodeLong);
HWY_EXPORT(ToDoubles);

void DecodeShortScaled(const Fields& fields, ScaledFormat format, int64_t* values,
                       RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(DecodeShort)(fields, format, values, doubts);
}

void DecodeLongScaled(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(DecodeLong)(fields, format, values, doubts);
}

void ScaledToDoubles(const int64_t* scaled, size_t count, int scale, double* values) {
  HWY_DYNAMIC_DISPATCH(ToDoubles)(scaled, count, scale, values);
}

}  // namespace lakelet::csv
#endif
