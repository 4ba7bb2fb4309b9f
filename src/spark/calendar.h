#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
int64_t AddExact(int64_t left, int64_t right);
int64_t MultiplyExact(int64_t left, int64_t right);

struct Date {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
};

Date DateOf(int64_t days);
int64_t DaysOf(const Date& date);
bool IsValid(const Date& date);
int64_t DaysInMonth(const Date& date);
int64_t DayOfYear(int64_t days);
int64_t Weekday(int64_t days);  // Monday is 0
int64_t AddMonths(int64_t days, int64_t months);

// Of the year, quarter, month or week that holds a day. Nothing for another unit.
std::optional<int64_t> StartOfPeriod(int64_t days, std::string_view unit);

int64_t LocalTime(int64_t days, int64_t time_of_day);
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
  int64_t OffsetAt(int64_t instant) const;
  int64_t ToLocal(int64_t instant) const { return AddExact(instant, OffsetAt(instant)); }
  int64_t DayOf(int64_t instant) const { return FloorDiv(ToLocal(instant), kDayMicros); }

  // A time that clocks skipped is moved on. One that they repeated has the offset of the instant
  // `near` if it can, and else is the earlier.
  int64_t ToInstant(int64_t local, std::optional<int64_t> near = std::nullopt) const;

 private:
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
std::string DateText(int64_t days);
std::string TimeText(int64_t time_of_day);
std::string TimestampText(int64_t local);

// The point and the digits of a part of a second, without zeros at the end. Empty for none.
std::string FractionText(int64_t micros);

// Reads text from its start.
struct Cursor {
  std::string_view rest;

  bool Take(char c);
  bool TakeWord(std::string_view word);  // in either case
  std::optional<int64_t> Digits(size_t fewest, size_t most);
  int64_t Micros();  // the digits after a point, of which six count
};

}  // namespace lakelet::spark
