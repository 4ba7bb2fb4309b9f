#include "render/calendar.h"

#include <chrono>

#include "render/digits.h"

namespace lakelet::render {

char* WriteDate(int64_t days, char* out) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  const uint64_t digits =
      kZeroDigits | EightDigits((int{date.year()} * 10'000) + (unsigned{date.month()} * 100) +
                                unsigned{date.day()});
  WriteBytes(digits, 4, out)[0] = '-';
  WriteBytes(digits >> 32, 2, out + 5)[0] = '-';
  return WriteBytes(digits >> 48, 2, out + 8);
}

char* WriteTimestamp(int64_t micros, char* out) {
  const auto since_first = static_cast<uint64_t>(micros - (kFirstPlainDay * kMicrosPerDay));
  out = WriteDate(static_cast<int64_t>(since_first / kMicrosPerDay) + kFirstPlainDay, out);
  const auto seconds = static_cast<uint32_t>(since_first % kMicrosPerDay / 1'000'000);
  const uint64_t digits = kZeroDigits | EightDigits((seconds / 3600 * 1'000'000) +
                                                    (seconds / 60 % 60 * 1000) + (seconds % 60));
  *out++ = ' ';
  WriteBytes(digits, 8, out);
  out[2] = out[5] = ':';
  out += 8;
  const auto fraction = static_cast<uint32_t>(since_first % 1'000'000);
  if (fraction == 0) return out;
  *out = '.';
  return WriteFraction(EightDigits(fraction * 100), out + 1);
}

}  // namespace lakelet::render
