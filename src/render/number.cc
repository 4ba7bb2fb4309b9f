#include "render/number.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/digits.h"

namespace lakelet::render {

namespace {

char* WriteUnsigned(uint64_t number, char* out) {
  if (number >= kEightDigitsEnd) {
    out = WriteUnsigned(number / kEightDigitsEnd, out);
    return WriteBytes(EightDigits(number % kEightDigitsEnd) | kZeroDigits, 8, out);
  }
  const uint64_t digits = EightDigits(number);
  const int leading_zeros = std::countr_zero(digits | (uint64_t{1} << 56)) / 8;
  return WriteBytes((digits | kZeroDigits) >> (8 * leading_zeros), 8 - leading_zeros, out);
}

}  // namespace

char* WriteInteger(int64_t number, char* out) {
  *out = '-';
  const auto bits = static_cast<uint64_t>(number);
  return WriteUnsigned(number < 0 ? 0 - bits : bits, out + (number < 0 ? 1 : 0));
}

char* WriteDouble(double number, char* out) {
  // Most data has few decimals. No two numbers of up to 15 digits are the same double, so if one of
  // them reads back as this double, it is the shortest text.
  constexpr uint32_t kScale = 10'000;
  if (const double size = std::abs(number); size < 1e11) {
    const auto scaled = static_cast<int64_t>((size * kScale) + 0.5);  // NOLINT(*-roundings)
    if (static_cast<double>(scaled) / kScale == size) {
      *out = '-';
      out = WriteUnsigned(scaled / kScale, out + (std::signbit(number) ? 1 : 0));
      *out++ = '.';
      return WriteFraction(EightDigits(scaled % kScale) >> 32, out);
    }
  }
  char* end = fmt::format_to(out, "{}", number);
  const bool whole = std::abs(number) < 1e16 && number == std::trunc(number);
  return whole ? std::copy_n(".0", 2, end) : end;
}

}  // namespace lakelet::render
