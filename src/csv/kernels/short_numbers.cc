// A number is decoded from the 8 bytes that end it, whose first few are junk from before the field.
// A shift by more than a lane's width gives any value, but only in a row that is doubted anyway.

#include <array>
#include <bit>
#include <cstring>

#include "csv/kernels/numbers.h"
#include "csv/kernels/row_groups.h"
#include "csv/powers_of_ten.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/short_numbers.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, 16>;
using Longs = hn::Repartition<uint64_t, Words>;
using Bytes = hn::Repartition<uint8_t, Words>;
using Shorts = hn::Repartition<int16_t, Words>;
using Ints = hn::RebindToSigned<Words>;
using WordVec = hn::Vec<Words>;
using LongVec = hn::Vec<Longs>;

constexpr size_t kRows = hn::MaxLanes(Words());
constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr uint32_t kMinus = '-' ^ '0';

// Eight bytes for each row. Packed into words, the rows of each 128 bits stay there: so with eight
// rows, the words are those of rows 0, 1, 4, 5, 2, 3, 6 and 7.
// Make one with braces: on Arm, GCC cannot compile its default constructor.
struct Wide {
  LongVec first;
  LongVec second;
};

template <bool kHigh>
HWY_INLINE WordVec Halves(Wide wide) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return {_mm512_castps_si512(_mm512_shuffle_ps(_mm512_castsi512_ps(wide.first.raw),
                                                _mm512_castsi512_ps(wide.second.raw),
                                                kHigh ? 0xDD : 0x88))};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  return {_mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(wide.first.raw),
                                                _mm256_castsi256_ps(wide.second.raw),
                                                kHigh ? 0xDD : 0x88))};
#else
  const auto first = hn::BitCast(Words(), wide.first);
  const auto second = hn::BitCast(Words(), wide.second);
  return kHigh ? hn::ConcatOdd(Words(), second, first) : hn::ConcatEven(Words(), second, first);
#endif
}

HWY_INLINE Wide Widen(WordVec low, WordVec high = hn::Zero(Words())) {
  return {hn::BitCast(Longs(), hn::InterleaveLower(Words(), low, high)),
          hn::BitCast(Longs(), hn::InterleaveUpper(Words(), low, high))};
}

HWY_INLINE LongVec LoadEverywhere(const void* bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return hn::Set(Longs(), value);
}

// By plain loads and blends: gather instructions are slower.
template <size_t kCount = kRows / 2, class AddressOf>
HWY_INLINE LongVec Gather(size_t row, const AddressOf& address_of) {
  if constexpr (kCount == 1) {
    return LoadEverywhere(address_of(row));
  } else {
    const LongVec low = Gather<kCount / 2>(row, address_of);
    const LongVec high = Gather<kCount / 2>(row + (kCount / 2), address_of);
    if constexpr (kCount == 2) return hn::OddEven(high, low);
    if constexpr (kCount == kRows / 2) return hn::ConcatUpperLower(Longs(), high, low);
    return hn::OddEvenBlocks(high, low);
  }
}

// Each field's length plus one, or 16 if that is less.
template <class Stride>
HWY_INLINE WordVec Spans(const uint32_t* marks, Stride stride) {
  Wide pairs{};
  if constexpr (std::is_integral_v<Stride>) {
    const auto pair_of = [=](size_t row) { return marks + (row * stride); };
    pairs = {Gather(0, pair_of), Gather(kRows / 2, pair_of)};
  } else {
    pairs = {hn::BitCast(Longs(), hn::LoadU(Words(), marks)),
             hn::BitCast(Longs(), hn::LoadU(Words(), marks + kRows))};
  }
  return hn::Min(hn::Sub(Halves<true>(pairs), Halves<false>(pairs)), hn::Set(Words(), 16));
}

template <class V>
HWY_INLINE V ExcessOver(V bytes, V most) {
  return hn::BitCast(hn::DFromV<V>(),
                     hn::SaturatedSub(hn::BitCast(Bytes(), bytes), hn::BitCast(Bytes(), most)));
}

// Multiplies bytes and then pairs by their weights, and sums each word.
template <class V>
HWY_INLINE hn::Vec<Ints> Weigh(V digits, V byte_weights, V pair_weights) {
  const auto pairs =
      hn::SatWidenMulPairwiseAdd(Shorts(), hn::BitCast(Bytes(), digits),
                                 hn::BitCast(hn::RebindToSigned<Bytes>(), byte_weights));
  return hn::WidenMulPairwiseAdd(Ints(), pairs, hn::BitCast(Shorts(), pair_weights));
}

// What the shapes have in common: where a number starts, and what may stand there.
class Start {
 public:
  // `junk` counts the bits before each field, whose first two bytes start `lead`, less '0'. With
  // `most_junk`, a single digit is left before the point.
  HWY_INLINE Start(WordVec junk, WordVec lead, WordVec most_junk)
      : negative_(hn::VecFromMask(
            Words(), hn::Eq(hn::And(lead, hn::Set(Words(), 0xFF)), hn::Set(Words(), kMinus)))),
        junk_(hn::Add(junk, hn::And(negative_, hn::Set(Words(), 8)))) {
    const auto first_digit =
        hn::And(lead, hn::Xor(hn::Set(Words(), 0xFF), hn::ShiftRight<16>(negative_)));
    const auto spare_bits = hn::Sub(most_junk, junk_);
    const auto leading_zero =
        hn::IfThenElseZero(hn::Eq(first_digit, hn::Zero(Words())), spare_bits);
    const auto too_long_or_short = hn::ShiftRight<31>(hn::Or(junk, spare_bits));
    faults_ = hn::Or(leading_zero, too_long_or_short);
  }

  // The bits before the first digit.
  HWY_INLINE WordVec Junk() const { return junk_; }

  // Returns a bit for each word that is in doubt. `faults` is zero for sound digits.
  HWY_INLINE uint64_t Store(hn::Vec<Ints> size, WordVec faults, int64_t* values) const {
    const auto bits = hn::BitCast(Words(), size);
    const auto minus_zero = hn::IfThenElseZero(hn::Eq(bits, hn::Zero(Words())), negative_);
    const Wide wide = Widen(hn::Sub(hn::Xor(bits, negative_), negative_), negative_);
    hn::StoreU(wide.first, Longs(), reinterpret_cast<uint64_t*>(values));
    hn::StoreU(wide.second, Longs(), reinterpret_cast<uint64_t*>(values) + (kRows / 2));
    const auto sound = hn::Eq(hn::Or3(faults, faults_, minus_zero), hn::Zero(Words()));
    return hn::BitsFromMask(Words(), sound) ^ ((1U << kRows) - 1);
  }

 private:
  WordVec negative_;
  WordVec junk_;
  WordVec faults_;
};

// The place of the point among the last 8 bytes, or 8 for none.
int PointPlace(ScaledFormat format) {
  return format.scale > 0 ? 7 - format.scale : 8;
}

// Without its point, a number fits a word.
class TinyDecoder {
 public:
  explicit TinyDecoder(ScaledFormat format) {
    const int point = PointPlace(format);
    constexpr uint8_t kZero = 0x80;  // as an index of TableLookupBytesOr0
    alignas(16) std::array<uint8_t, 16> order;
    for (int i = 0; i < 16; ++i) {
      const int at = i % 8;
      const int digit = point == 8 || at > point ? i : i - 1;
      order[i] = at >= 4 ? digit : (at == 0 && point != 8 ? i + point : kZero);
    }
    order_ = hn::LoadDup128(Bytes(), order.data());
    point_ = hn::Set(Words(), point == 8 ? 0 : static_cast<uint8_t>(format.point));
    longest_span_ = hn::Set(Words(), point == 8 ? 5 : 6);
    most_junk_ = hn::Set(Words(), 8 * (3 - format.scale));
  }

  HWY_INLINE uint64_t Decode(Wide tails, WordVec spans, int64_t* values) const {
    const Wide parts{
        hn::BitCast(Longs(), hn::TableLookupBytesOr0(hn::BitCast(Bytes(), tails.first), order_)),
        hn::BitCast(Longs(), hn::TableLookupBytesOr0(hn::BitCast(Bytes(), tails.second), order_))};
    const auto text = hn::Xor(Halves<true>(parts), hn::Set(Words(), 0x30303030));
    const auto junk = hn::ShiftLeft<3>(hn::Sub(longest_span_, spans));
    const Start start(junk, hn::Shr(text, junk), most_junk_);
    const auto digits = hn::And(text, hn::Shl(hn::Set(Words(), UINT32_MAX), start.Junk()));
    const auto faults = hn::Or(ExcessOver(digits, hn::Set(Words(), 0x09090909)),
                               hn::Xor(Halves<false>(parts), point_));
    return start.Store(Weigh(digits, hn::Set(Words(), 0x010A010A), hn::Set(Words(), 0x00010064)),
                       faults, values);
  }

 private:
  hn::Vec<Bytes> order_;  // puts the point in the low word, and the rest in the high one
  WordVec point_;
  WordVec longest_span_;
  WordVec most_junk_;
};

template <bool kRagged>
class EvenDecoder {
 public:
  explicit EvenDecoder(ScaledFormat format) {
    const int point = PointPlace(format);
    const uint64_t at_point = point == 8 ? 0 : uint64_t{0xFF} << (8 * point);
    const uint64_t points = kEachByte * static_cast<uint8_t>(format.point ^ '0');
    points_ = hn::Set(Longs(), points);
    point_ = hn::Set(Longs(), points & at_point);
    most_ = hn::Set(Longs(), (kEachByte * 9) & ~at_point);
    most_junk_ = hn::Set(Words(), 8 * (point - 1));

    // The first part of each pair weighs as much as the second has digits.
    const auto weight_before = [&](int first, int count) {
      return kIntegerPowers[count - (first <= point && point < first + count ? 1 : 0)];
    };
    std::array<uint8_t, 8> byte_weights;
    std::array<uint8_t, 8> fraction_bits{};
    for (int at = 0; at < 8; ++at) {
      byte_weights[at] = at % 2 == 0 ? weight_before(at + 1, 1) : 1;
      if (at >= point && at < 7) fraction_bits[at] = 8 * (8 - at);
    }
    byte_weights_ = hn::Set(Longs(), std::bit_cast<uint64_t>(byte_weights));
    pair_weights_ =
        hn::Set(Longs(), weight_before(2, 2) + (weight_before(6, 2) << 32) + 0x0001000000010000);
    word_weights_ = hn::Set(Words(), weight_before(4, 4) + 0x00010000);
    fraction_bits_ = hn::Set(Longs(), std::bit_cast<uint64_t>(fraction_bits));
    all_fraction_bits_ = hn::Set(Longs(), 8 * (8 - point));
  }

  HWY_INLINE uint64_t Decode(Wide tails, WordVec spans, int64_t* values) const {
    const auto zeros = hn::Set(Longs(), kEachByte * '0');
    auto junk = hn::ShiftLeft<3>(hn::Sub(hn::Set(Words(), 9), spans));
    Wide text{};
    if constexpr (kRagged) {
      const Wide in_field = From(junk);
      Wide added{};
      text = {FillOut(hn::And(hn::Xor(tails.first, zeros), in_field.first), added.first),
              FillOut(hn::And(hn::Xor(tails.second, zeros), in_field.second), added.second)};
      // With several points, fewer than no bits may have been added.
      const auto shifts = Halves<false>(added);
      junk =
          hn::Or(hn::Sub(junk, shifts), hn::And(hn::Or(junk, shifts), hn::Set(Words(), 1U << 31)));
    } else {
      text = {hn::Xor(tails.first, hn::Xor(zeros, point_)),
              hn::Xor(tails.second, hn::Xor(zeros, point_))};
    }
    const Wide wide_junk = Widen(junk);
    const Start start(junk,
                      Halves<false>({hn::Shr(text.first, wide_junk.first),
                                     hn::Shr(text.second, wide_junk.second)}),
                      most_junk_);
    const Wide in_number = From(start.Junk());
    const Wide digits{hn::And(text.first, in_number.first), hn::And(text.second, in_number.second)};
    // Saturation keeps what is not zero so.
    const auto faults = Pack(hn::BitCast(Ints(), ExcessOver(digits.first, most_)),
                             hn::BitCast(Ints(), ExcessOver(digits.second, most_)));
    const auto fours = Pack(Weigh(digits.first, byte_weights_, pair_weights_),
                            Weigh(digits.second, byte_weights_, pair_weights_));
    return start.Store(hn::WidenMulPairwiseAdd(Ints(), fours, hn::BitCast(Shorts(), word_weights_)),
                       hn::BitCast(Words(), faults), values);
  }

 private:
  // Every target packs in the order of `Halves`.
  HWY_INLINE static hn::Vec<Shorts> Pack(hn::Vec<Ints> first, hn::Vec<Ints> second) {
    return hn::ReorderDemote2To(Shorts(), first, second);
  }

  // Masks the bits from each of these on.
  HWY_INLINE static Wide From(WordVec bits) {
    const Wide wide = Widen(bits);
    const auto ones = hn::Set(Longs(), UINT64_MAX);
    return {hn::Shl(ones, wide.first), hn::Shl(ones, wide.second)};
  }

  // Adds the decimals that are missing, as zeros, and makes the point a zero too.
  HWY_INLINE LongVec FillOut(LongVec text, LongVec& added_bits) const {
    const auto is_point = hn::Eq(hn::BitCast(Bytes(), text), hn::BitCast(Bytes(), points_));
    const auto present =
        hn::SumsOf8(hn::IfThenElseZero(is_point, hn::BitCast(Bytes(), fraction_bits_)));
    added_bits = hn::Sub(all_fraction_bits_, present);
    return hn::Xor(hn::Shr(text, added_bits),
                   hn::IfThenZeroElse(hn::Eq(present, hn::Zero(Longs())), point_));
  }

  LongVec points_;
  LongVec point_;
  LongVec most_;
  LongVec byte_weights_;
  LongVec pair_weights_;
  LongVec fraction_bits_;  // for a point in each place: its bits and those after it
  LongVec all_fraction_bits_;
  WordVec word_weights_;
  WordVec most_junk_;
};

template <class Decoder, class Stride>
HWY_NOINLINE uint32_t* DecodeGroups(const Decoder& shared, const char* text, const uint32_t* marks,
                                    Stride stride, size_t row, size_t end, int64_t* values,
                                    uint32_t* doubts) {
  const Decoder decoder = shared;  // which no store can then alias
  const auto tails_at = [=](const uint32_t* group) HWY_ATTR {
    const auto tail_of = [=](size_t i) { return text + group[(i * stride) + 1] - 8; };
    return Wide{Gather(0, tail_of), Gather(kRows / 2, tail_of)};
  };
  if (row == end) return doubts;
  // Each group is fetched while the one before is decoded.
  for (Wide tails = tails_at(marks); row < end; row += kRows) {
    const WordVec spans = Spans(marks, stride);
    if (HWY_LIKELY(row + kRows < end)) marks += kRows * stride;
    const Wide next = tails_at(marks);
    uint64_t bits = decoder.Decode(tails, spans, values + row);
    tails = next;
    if (HWY_LIKELY(bits == 0)) continue;
    for (size_t half = 0; half < 2; ++half, bits >>= 2) {
      for (uint64_t rest = bits & 0x3333; rest != 0; rest &= rest - 1) {
        const size_t word = std::countr_zero(rest);
        *doubts++ = row + (half * kRows / 2) + (word / 4 * 2) + (word % 2);
      }
    }
  }
  return doubts;
}

template <class Decoder>
void DecodeWith(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
  const Decoder decoder(format);
  std::array<uint32_t, kBatchRows> rows;
  uint32_t* last = rows.data();
  RowGroups<kRows>::Split(fields, [&](const uint32_t* marks, auto stride, size_t row, size_t end) {
    last = DecodeGroups(decoder, fields.text, marks, stride, row, end, values, last);
  });
  while (last != rows.data() && last[-1] >= fields.count) --last;
  doubts.insert(doubts.end(), rows.data(), last);
}

void DecodeShort(const Fields& fields, ScaledFormat format, ShortShape shape, int64_t* values,
                 RowList& doubts) {
  if (shape == ShortShape::kTiny) return DecodeWith<TinyDecoder>(fields, format, values, doubts);
  if (shape == ShortShape::kEven)
    return DecodeWith<EvenDecoder<false>>(fields, format, values, doubts);
  DecodeWith<EvenDecoder<true>>(fields, format, values, doubts);
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(DecodeShort);

void DecodeShortScaled(const Fields& fields, ScaledFormat format, ShortShape shape, int64_t* values,
                       RowList& doubts) {
  HWY_DYNAMIC_DISPATCH(DecodeShort)(fields, format, shape, values, doubts);
}

}  // namespace lakelet::csv
#endif
