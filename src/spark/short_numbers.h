#pragma once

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

// Of the operations of Calculate, those that DuckDB cannot do for Spark.
inline int64_t ShortCalculated(char operation, Decimal left, Decimal right, int precision,
                               int scale) {
  if (operation == '/') {
    return ShortQuotient(left.digits, right.digits, scale - left.scale + right.scale, precision,
                         Rounding::kHalfUp);
  }
  if (operation != '%' || scale < left.scale || scale < right.scale) return kNotShort;
  const auto scaled = [&](Decimal number) {
    return ShortQuotient(number.digits, 1, scale - number.scale, kShortDigits, Rounding::kDown);
  };
  const int64_t above = scaled(left);
  const int64_t below = scaled(right);
  if (above == kNotShort || below == kNotShort) return kNotShort;
  return std::abs(above % below) < Pow10(precision) ? above % below : kNotShort;
}

// The digits of a text that may have a minus and a point. `scale` becomes those after the point.
inline int64_t ParseShort(std::string_view text, int& scale) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.size() > kShortDigits) return kNotShort;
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
