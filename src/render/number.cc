#include "render/number.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lakelet::render {

char* WriteInteger(int64_t number, char* out) {
  constexpr size_t kLongestInteger = 20;
  return std::to_chars(out, out + kLongestInteger, number).ptr;
}

char* WriteDouble(double number, char* out) {
  // Most data has few decimals. No two numbers of up to 15 digits are the same double, so if one of
  // them reads back as this double, it is the shortest text.
  constexpr uint32_t kScale = 10'000;
  if (const double size = std::abs(number); size < 1e11) {
    const auto scaled = static_cast<int64_t>((size * kScale) + 0.5);  // NOLINT(*-roundings)
    if (static_cast<double>(scaled) / kScale == size) {
      *out = '-';
      out = WriteInteger(scaled / kScale, out + (std::signbit(number) ? 1 : 0));
      *out++ = '.';
      auto fraction = static_cast<uint32_t>(scaled % kScale);
      do {
        fraction *= 10;
        *out++ = static_cast<char>('0' + (fraction / kScale));
        fraction %= kScale;
      } while (fraction != 0);
      return out;
    }
  }
  char* end = fmt::format_to(out, "{}", number);
  const bool whole = std::abs(number) < 1e16 && number == std::trunc(number);
  return whole ? std::copy_n(".0", 2, end) : end;
}

}  // namespace lakelet::render
