#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spark/text.h"

// Dates are days from 1970 in the Gregorian calendar, and times are microseconds. A local time is
// what a clock shows, and an instant is the local time in UTC.
namespace lakelet::spark {

inline constexpr int64_t kSecondMicros = 1'000'000;
inline constexpr int64_t kMinuteMicros = 60 * kSecondMicros;
inline constexpr int64_t kHourMicros = 60 * kMinuteMicros;
inline constexpr int64_t kDayMicros = 24 * kHourMicros;

inline int64_t FloorMod(int64_t value, int64_t divisor) {
  const int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}
inline int64_t FloorDiv(int64_t value, int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

// These throw ARITHMETIC_OVERFLOW.
[[noreturn]] void FailTooLarge(std::string_view what);
inline int64_t AddExact(int64_t left, int64_t right) {
  if (__builtin_add_overflow(left, right, &left)) FailTooLarge("sum");
  return left;
}
inline int64_t MultiplyExact(int64_t left, int64_t right) {
  if (__builtin_mul_overflow(left, right, &left)) FailTooLarge("product");
  return left;
}

struct Date {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
};

// Both count in years that start in March, so that a leap day comes last, from a time so early that
// nothing is negative. They hold for a trillion days either way.
inline constexpr int64_t kEarlyEras = 10'000'000;  // of 400 years, after which the calendar repeats
inline constexpr int64_t kEarlyDays = (kEarlyEras * 146'097) + 719'468;
inline Date DateOf(int64_t days) {
  const auto quarter_days = static_cast<uint64_t>((4 * (days + kEarlyDays)) + 3);
  const uint32_t in_century = static_cast<uint32_t>(quarter_days % 146'097) | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const uint32_t month = ((5 * in_year) + 2) / 153;
  const bool next_year = month >= 10;
  return {static_cast<int64_t>(quarter_days / 146'097 * 100) + (in_century / 1461) + next_year -
              (kEarlyEras * 400),
          month + 3 - (next_year * 12), in_year - (((153 * month) + 2) / 5) + 1};
}
inline int64_t DaysOf(const Date& date) {
  const bool last_year = date.month < 3;
  const auto year = static_cast<uint64_t>(date.year + (kEarlyEras * 400) - last_year);
  const auto month = static_cast<uint32_t>(date.month - 3 + (int64_t{last_year} * 12));
  const uint64_t days = (year * 1461 / 4) - (year / 100) + (year / 400) + (((153 * month) + 2) / 5);
  return static_cast<int64_t>(days) - kEarlyDays + date.day - 1;
}

inline int64_t DaysInMonth(const Date& date) {
  const bool leap = (date.year & (date.year % 100 == 0 ? 15 : 3)) == 0;
  return date.month == 2 ? 28 + leap : 30 + ((date.month + (date.month >> 3)) & 1);
}
inline bool IsValid(const Date& date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= DaysInMonth(date) &&
         (std::abs(date.year) < 1'000'000 || std::abs(DaysOf(date)) < INT32_MAX);
}

// Monday is 0.
inline int64_t Weekday(int64_t days) {
  return static_cast<int64_t>(static_cast<uint64_t>(days + kEarlyDays + 2) % 7);
}
int64_t DayOfYear(int64_t days);
int64_t AddMonths(int64_t days, int64_t months);

inline int64_t LocalTime(int64_t days, int64_t time_of_day) {
  return AddExact(MultiplyExact(days, kDayMicros), time_of_day);
}
int64_t NowMicros();

std::string_view MonthName(int64_t month);
std::string_view WeekdayName(int64_t weekday);

class Zone {
 public:
  struct Change {
    int64_t instant;
    int64_t offset;
  };

  // The first change is the offset from the beginning of time.
  Zone(std::string name, std::vector<Change> changes)
      : name_(std::move(name)), changes_(std::move(changes)) {}

  static const Zone& Utc();

  const std::string& Name() const { return name_; }
  bool IsFixed() const { return changes_.size() == 1; }
  int64_t OffsetAt(int64_t instant) const {
    return IsFixed() ? changes_[0].offset : FindOffset(instant);
  }
  int64_t ToLocal(int64_t instant) const { return AddExact(instant, OffsetAt(instant)); }
  int64_t DayOf(int64_t instant) const { return FloorDiv(ToLocal(instant), kDayMicros); }

  // A time that clocks skipped is moved on. One that they repeated has the offset of the instant
  // `near` if it can, and else is the earlier.
  int64_t ToInstant(int64_t local, std::optional<int64_t> near = std::nullopt) const {
    return IsFixed() ? AddExact(local, -changes_[0].offset) : FindInstant(local, near);
  }

 private:
  int64_t FindOffset(int64_t instant) const;
  int64_t FindInstant(int64_t local, std::optional<int64_t> near) const;

  std::string name_;
  std::vector<Change> changes_;
};

// The host's database of zones. Changes instants to the local times of a region, or returns false
// if there is no such region.
using ZoneRules = std::function<bool(const std::string& region, std::vector<int64_t>& times)>;

// A region or an offset, or null. A zone lasts as long as the process. Callable from any thread.
const Zone* FindZone(std::string_view name, const ZoneRules& rules);

// Such as +01:00, +0100, +1 or Z.
std::optional<int64_t> ParseOffset(std::string_view text);

// The forms that a cast reads and writes.
struct WrittenTime {
  std::optional<int64_t> days;
  int64_t time_of_day = 0;
  std::string_view zone;
};
std::optional<int64_t> ParseDate(std::string_view text);
std::optional<WrittenTime> ParseTimestamp(std::string_view text);
inline constexpr size_t kTimeBytes = 32;  // the most that these write
char* WriteDate(int64_t days, char* out);
char* WriteTime(int64_t time_of_day, char* out);
char* WriteTimestamp(int64_t local, char* out);
std::string TimestampText(int64_t local);

// The point and the digits of a part of a second, without zeros at the end. Empty for none.
std::string FractionText(int64_t micros);

// Reads text from its start.
struct Cursor {
  std::string_view rest;

  bool Take(char c) {
    const bool found = rest.starts_with(c);
    if (found) rest.remove_prefix(1);
    return found;
  }

  // In either case.
  bool TakeWord(std::string_view word) {
    if (rest.size() < word.size()) return false;
    for (size_t i = 0; i < word.size(); ++i) {
      if (rest[i] != word[i] && LowerLetter(rest[i]) != LowerLetter(word[i])) return false;
    }
    rest.remove_prefix(word.size());
    return true;
  }

  // `otherwise` if there are too few.
  int64_t DigitsOr(int64_t otherwise, size_t fewest, size_t most) {
    most = std::min(std::min(most, rest.size()), size_t{18});
    int64_t value = 0;
    size_t count = 0;
    for (; count < most && IsDigit(rest[count]); ++count)
      value = (value * 10) + (rest[count] - '0');
    if (count < fewest) return otherwise;
    rest.remove_prefix(count);
    return value;
  }
  std::optional<int64_t> Digits(size_t fewest, size_t most) {
    const int64_t value = DigitsOr(-1, fewest, most);
    return value < 0 ? std::nullopt : std::optional(value);
  }

  int64_t Micros();  // the digits after a point, of which six count
};

}  // namespace lakelet::spark
