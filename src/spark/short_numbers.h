#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "spark/numbers.h"
#include "spark/text.h"

// Most numbers have few digits, and need neither a Numeral nor more than 64 bits. Each function
// here gives the answer of its general form in numbers.h, or kNotShort if that is needed. GCC
// passes an optional through memory, which would take longer than the arithmetic.
namespace lakelet::spark {

inline constexpr int kShortDigits = 18;
inline constexpr int64_t kNotShort = INT64_MIN;

// Whether to add one to the size of a number that was cut. `half` compares the cut with a half.
inline bool RoundsAway(Rounding rounding, bool negative, bool odd, int half) {
  switch (rounding) {
    case Rounding::kHalfUp:
      return half >= 0;
    case Rounding::kHalfEven:
      return half > 0 || (half == 0 && odd);
    case Rounding::kDown:
      return false;
    default:
      return negative == (rounding == Rounding::kFloor);
  }
}

// `dividend` times ten to the `exponent`, over a `divisor` that is not zero.
inline int64_t ShortQuotient(Int128 dividend, Int128 divisor, int exponent, int precision,
                             Rounding rounding) {
  if (std::abs(exponent) > kShortDigits || !FitsBits(dividend, 63) || !FitsBits(divisor, 63))
    return kNotShort;
  int64_t above = std::abs(static_cast<int64_t>(dividend));
  int64_t below = std::abs(static_cast<int64_t>(divisor));
  const auto factor = static_cast<int64_t>(Pow10(std::abs(exponent)));
  if (exponent > 0 ? __builtin_mul_overflow(above, factor, &above)
                   : __builtin_mul_overflow(below, factor, &below)) {
    return kNotShort;
  }
  const bool negative = (dividend < 0) != (divisor < 0);
  int64_t size = above;
  if (below != 1) {
    size = static_cast<int64_t>(static_cast<uint64_t>(above) / static_cast<uint64_t>(below));
    const int64_t rest = above - (size * below);
    const int half = (rest > below - rest) - (rest < below - rest);
    size += (rest != 0) & RoundsAway(rounding, negative, (size & 1) != 0, half);
  }
  if (size >= Pow10(precision)) return kNotShort;
  return negative ? -size : size;
}

// The digits that a double's shortest text has once it is rounded to the nearest at `scale`.
inline int64_t ShortRounded(double value, int scale, Rounding rounding) {
  if (scale < 0 || scale > kShortDigits) return kNotShort;
  const auto unit = static_cast<double>(static_cast<int64_t>(Pow10(scale)));
  const double size = std::abs(value);
  if (const bool is_short = size * unit < 1e14; !is_short) return kNotShort;
  // The halfway number has at most 15 digits, so it is the shortest text of its nearest double.
  auto digits = static_cast<int64_t>(size * unit);
  const double halfway = (static_cast<double>(digits) + 0.5) / unit;
  digits += RoundsAway(rounding, false, (digits & 1) != 0, (size > halfway) - (size < halfway));
  return value < 0 ? -digits : digits;
}

// As ParseShort, for up to eight bytes without a sign. No branch depends on their number.
inline int64_t ParseEight(std::string_view text, int& scale) {
  const size_t size = text.size();
  const auto at = [&]<class Part>(size_t place, Part part) {
    std::memcpy(&part, &text[place], sizeof part);
    return uint64_t{part} << (8 * place);
  };
  const uint64_t bytes = size >= 4
                             ? at(0, uint32_t{}) | at(size - 4, uint32_t{})
                             : at(0, uint8_t{}) | at(size / 2, uint8_t{}) | at(size - 1, uint8_t{});
  uint64_t digits = (bytes ^ (kEachByte * '0')) << (8 * (8 - size));  // with zeros before them
  const uint64_t others = ((digits + (kEachByte * (127 - 9))) | digits) & (kEachByte * 0x80);
  scale = 0;
  if (others != 0) {
    const int point = std::countr_zero(others) / 8;
    if ((others & (others - 1)) != 0 || point == 7 || text[point + size - 8] != '.')
      return kNotShort;
    const uint64_t before = (others >> 7) - 1;
    digits = ((digits & before) << 8) | (digits & (~before << 8));
    scale = 7 - point;
  }
  // Joins neighbours three times over.
  digits = ((digits * 10) + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = ((digits * 100) + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>((digits * 10'000) + (digits >> 32));
}

// The digits of a text that may have a minus and a point. `scale` becomes those after the point.
inline int64_t ParseShort(std::string_view text, int& scale) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > kShortDigits) return kNotShort;
  if (text.size() <= 8) {
    const int64_t digits = ParseEight(text, scale);
    return negative && digits != kNotShort ? -digits : digits;
  }
  int64_t digits = 0;
  size_t at = 0;
  const auto take_digits = [&] {
    const size_t first = at;
    for (; at < text.size() && IsDigit(text[at]); ++at) digits = (digits * 10) + (text[at] - '0');
    return static_cast<int>(at - first);
  };
  if (take_digits() == 0) return kNotShort;
  scale = 0;
  if (at + 1 < text.size() && text[at] == '.') {
    ++at;
    scale = take_digits();
  }
  if (at != text.size()) return kNotShort;
  return negative ? -digits : digits;
}

}  // namespace lakelet::spark
