#include "spark/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// The calendar repeats after 400 years, which brings any year within the range of <chrono>.
constexpr int64_t kEraYears = 400;
constexpr int64_t kEraDays = 146'097;

// The years in which a region's changes are looked for. Later years follow the last of them.
constexpr int64_t kFirstYear = 1840;
constexpr int64_t kLastYear = 2099;

int64_t NewYear(int64_t year) {
  return DaysOf({year, 1, 1});
}

// The same moment in a year with known rules and the same calendar.
int64_t InKnownYear(int64_t instant) {
  const int64_t year = DateOf(FloorDiv(instant, kDayMicros)).year;
  int64_t twin = kLastYear;
  while (Weekday(NewYear(twin)) != Weekday(NewYear(year)) ||
         DaysInMonth({twin, 2}) != DaysInMonth({year, 2})) {
    --twin;
  }
  return instant - ((NewYear(year) - NewYear(twin)) * kDayMicros);
}

// Asks for the offset every few days, and then narrows each change down to its second.
std::vector<Zone::Change> FindChanges(const std::string& region, const ZoneRules& rules) {
  constexpr int64_t kStep = (int64_t{1} << 19) * kSecondMicros;
  const auto offsets_at = [&](const std::vector<int64_t>& instants, int64_t later) {
    std::vector<int64_t> times = instants;
    for (int64_t& time : times) time += later;
    if (!rules(region, times)) times.clear();
    for (size_t i = 0; i < times.size(); ++i) times[i] -= instants[i] + later;
    return times;
  };
  std::vector<int64_t> samples;
  for (int64_t at = NewYear(kFirstYear) * kDayMicros; at < NewYear(kLastYear + 1) * kDayMicros;
       at += kStep) {
    samples.push_back(at);
  }
  const std::vector<int64_t> offsets = offsets_at(samples, 0);
  if (offsets.empty()) return {};
  std::vector<Zone::Change> changes = {{INT64_MIN, offsets[0]}};
  std::vector<int64_t> before;
  for (size_t i = 1; i < samples.size(); ++i) {
    if (offsets[i] == offsets[i - 1]) continue;
    changes.push_back({0, offsets[i]});
    before.push_back(samples[i - 1]);
  }
  for (int64_t step = kStep / 2; step >= kSecondMicros && !before.empty(); step /= 2) {
    const std::vector<int64_t> probed = offsets_at(before, step);
    for (size_t i = 0; i < before.size(); ++i) {
      if (probed[i] == changes[i].offset) before[i] += step;
      changes[i + 1].instant = before[i] + kSecondMicros;
    }
  }
  return changes;
}

std::optional<int64_t> FixedOffset(std::string_view name) {
  if (name == "Etc/UTC") return 0;
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (name == prefix) return 0;
    if (name.starts_with(prefix)) return ParseOffset(name.substr(prefix.size()));
  }
  return ParseOffset(name);
}

// A year, with as much of its month and day as is there. `complete` tells whether both were.
std::optional<int64_t> TakeDate(Cursor& text, size_t year_digits, bool& complete) {
  const bool negative = text.Take('-');
  if (!negative) text.Take('+');
  const std::optional<int64_t> year = text.Digits(4, year_digits);
  if (!year) return std::nullopt;
  Date date{.year = negative ? -*year : *year};
  if (text.Take('-')) {
    date.month = text.Digits(1, 2).value_or(0);
    complete = text.Take('-');
    if (complete) date.day = text.Digits(1, 2).value_or(0);
  }
  return IsValid(date) ? std::optional(DaysOf(date)) : std::nullopt;
}

}  // namespace

int64_t AddExact(int64_t left, int64_t right) {
  if (__builtin_add_overflow(left, right, &left)) {
    Fail("ARITHMETIC_OVERFLOW", "A sum is too large for its type");
  }
  return left;
}

int64_t MultiplyExact(int64_t left, int64_t right) {
  if (__builtin_mul_overflow(left, right, &left)) {
    Fail("ARITHMETIC_OVERFLOW", "A product is too large for its type");
  }
  return left;
}

Date DateOf(int64_t days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(FloorMod(days, kEraDays)))};
  return {static_cast<int>(date.year()) + (FloorDiv(days, kEraDays) * kEraYears),
          static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
}

int64_t DaysOf(const Date& date) {
  const std::chrono::sys_days first =
      std::chrono::year(static_cast<int>(FloorMod(date.year, kEraYears))) /
      static_cast<int>(date.month) / 1;
  return first.time_since_epoch().count() + (FloorDiv(date.year, kEraYears) * kEraDays) + date.day -
         1;
}

int64_t DaysInMonth(const Date& date) {
  return date.month == 12 ? 31
                          : DaysOf({date.year, date.month + 1}) - DaysOf({date.year, date.month});
}

bool IsValid(const Date& date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= DaysInMonth(date) &&
         std::abs(DaysOf(date)) < INT32_MAX;
}

int64_t DayOfYear(int64_t days) {
  return days - NewYear(DateOf(days).year) + 1;
}

int64_t Weekday(int64_t days) {
  return FloorMod(days + 3, 7);
}

int64_t AddMonths(int64_t days, int64_t months) {
  const Date from = DateOf(days);
  const int64_t total = (from.year * 12) + from.month - 1 + months;
  Date to{FloorDiv(total, 12), FloorMod(total, 12) + 1};
  to.day = std::min(from.day, DaysInMonth(to));
  return DaysOf(to);
}

std::optional<int64_t> StartOfPeriod(int64_t days, std::string_view unit) {
  const Date date = DateOf(days);
  if (HasWord("year yyyy yy", unit)) return NewYear(date.year);
  if (unit == "quarter") return DaysOf({date.year, date.month - ((date.month - 1) % 3)});
  if (HasWord("month mm mon", unit)) return DaysOf({date.year, date.month});
  return unit == "week" ? std::optional(days - Weekday(days)) : std::nullopt;
}

int64_t LocalTime(int64_t days, int64_t time_of_day) {
  return AddExact(MultiplyExact(days, kDayMicros), time_of_day);
}

int64_t NowMicros() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

std::string_view MonthName(int64_t month) {
  return std::array{"January", "February", "March",     "April",   "May",      "June",
                    "July",    "August",   "September", "October", "November", "December"}
      .at(month - 1);
}

std::string_view WeekdayName(int64_t weekday) {
  return std::array{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
      .at(weekday);
}

const Zone& Zone::Utc() {
  static const Zone utc("UTC", {{INT64_MIN, 0}});
  return utc;
}

int64_t Zone::OffsetAt(int64_t instant) const {
  if (changes_.size() == 1) return changes_[0].offset;
  static const int64_t end = NewYear(kLastYear + 1) * kDayMicros;
  if (instant >= end) instant = InKnownYear(instant);
  return std::ranges::upper_bound(changes_, instant, {}, &Change::instant)[-1].offset;
}

int64_t Zone::ToInstant(int64_t local, std::optional<int64_t> near) const {
  if (changes_.size() == 1) return AddExact(local, -changes_[0].offset);
  const int64_t before = OffsetAt(AddExact(local, -kDayMicros));
  const int64_t after = OffsetAt(AddExact(local, kDayMicros));
  for (const int64_t offset : {near ? OffsetAt(*near) : before, before, after}) {
    if (OffsetAt(local - offset) == offset) return local - offset;
  }
  return local - before;
}

const Zone* FindZone(std::string_view name, const ZoneRules& rules) {
  if (name == "UTC") return &Zone::Utc();
  thread_local const Zone* last = nullptr;
  if (last != nullptr && last->Name() == name) return last;
  static std::mutex mutex;
  static std::map<std::string, Zone, std::less<>> zones;
  {
    const std::scoped_lock lock(mutex);
    if (const auto known = zones.find(name); known != zones.end()) return last = &known->second;
  }
  std::vector<Zone::Change> changes;
  if (const std::optional<int64_t> offset = FixedOffset(name)) {
    changes.push_back({INT64_MIN, *offset});
  } else if (!name.empty() && name[0] >= 'A' && name[0] <= 'Z') {
    changes = FindChanges(std::string(name), rules);
  }
  if (changes.empty()) return nullptr;
  const std::scoped_lock lock(mutex);
  return &zones.try_emplace(std::string(name), std::string(name), changes).first->second;
}

std::optional<int64_t> ParseOffset(std::string_view text) {
  if (text == "Z") return 0;
  Cursor cursor{text};
  const bool negative = cursor.Take('-');
  if (!negative && !cursor.Take('+')) return std::nullopt;
  const bool colons = text.find(':') != std::string_view::npos;
  std::array<int64_t, 3> parts = {cursor.Digits(1, 2).value_or(99)};
  for (size_t i = 1; i < 3 && !cursor.rest.empty() && (!colons || cursor.Take(':')); ++i) {
    parts[i] = cursor.Digits(colons ? 1 : 2, 2).value_or(99);
  }
  const int64_t offset = ((((parts[0] * 60) + parts[1]) * 60) + parts[2]) * kSecondMicros;
  if (!cursor.rest.empty() || parts[1] > 59 || parts[2] > 59 || offset > 18 * kHourMicros) {
    return std::nullopt;
  }
  return negative ? -offset : offset;
}

std::optional<int64_t> ParseDate(std::string_view text) {
  Cursor cursor{Trimmed(text)};
  bool complete = false;
  const std::optional<int64_t> days = TakeDate(cursor, 7, complete);
  const bool ends = cursor.rest.empty() || (complete && (cursor.Take(' ') || cursor.Take('T')));
  return ends ? days : std::nullopt;
}

std::optional<WrittenTime> ParseTimestamp(std::string_view text) {
  Cursor cursor{Trimmed(text)};
  WrittenTime written;
  if (!cursor.Take('T') && cursor.rest.find(':') > 2) {
    bool complete = false;
    written.days = TakeDate(cursor, 6, complete);
    if (!written.days) return std::nullopt;
    if (cursor.rest.empty()) return written;
    if (!complete || (!cursor.Take(' ') && !cursor.Take('T'))) return std::nullopt;
  }
  const int64_t hour = cursor.Digits(1, 2).value_or(99);
  const int64_t minute = cursor.Take(':') ? cursor.Digits(1, 2).value_or(99) : 0;
  int64_t second = 0;
  if (cursor.Take(':')) {
    second = cursor.Digits(1, 2).value_or(99);
    if (cursor.Take('.')) written.time_of_day = cursor.Micros();
    written.zone = Trimmed(std::exchange(cursor.rest, {}));
  }
  if (!cursor.rest.empty() || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  written.time_of_day += (hour * kHourMicros) + (minute * kMinuteMicros) + (second * kSecondMicros);
  return written;
}

std::string DateText(int64_t days) {
  const auto [year, month, day] = DateOf(days);
  const std::string_view sign = year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : sign, std::abs(year), month, day);
}

std::string FractionText(int64_t micros) {
  std::string text = fmt::format(".{:06}", micros);
  return text.erase(text.find_last_not_of(".0") + 1);
}

std::string TimeText(int64_t time_of_day) {
  return fmt::format("{:02}:{:02}:{:02}{}", time_of_day / kHourMicros,
                     time_of_day / kMinuteMicros % 60, time_of_day / kSecondMicros % 60,
                     FractionText(time_of_day % kSecondMicros));
}

std::string TimestampText(int64_t local) {
  return DateText(FloorDiv(local, kDayMicros)) + " " + TimeText(FloorMod(local, kDayMicros));
}

bool Cursor::Take(char c) {
  const bool found = rest.starts_with(c);
  if (found) rest.remove_prefix(1);
  return found;
}

bool Cursor::TakeWord(std::string_view word) {
  const bool found = SameWord(rest.substr(0, word.size()), word);
  if (found) rest.remove_prefix(word.size());
  return found;
}

std::optional<int64_t> Cursor::Digits(size_t fewest, size_t most) {
  int64_t value = 0;
  size_t count = 0;
  for (; count < std::min({most, rest.size(), size_t{18}}) && IsDigit(rest[count]); ++count) {
    value = (value * 10) + (rest[count] - '0');
  }
  if (count < fewest) return std::nullopt;
  rest.remove_prefix(count);
  return value;
}

int64_t Cursor::Micros() {
  int64_t micros = 0;
  int64_t place = kSecondMicros;
  while (const std::optional<int64_t> digit = Digits(1, 1)) micros += *digit * (place /= 10);
  return micros;
}

}  // namespace lakelet::spark
