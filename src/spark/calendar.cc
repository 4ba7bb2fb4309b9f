#include "spark/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "spark/errors.h"
#include "spark/numbers.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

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
  const int64_t year = text.DigitsOr(-1, 4, year_digits);
  if (year < 0) return std::nullopt;
  Date date{.year = negative ? -year : year};
  if (text.Take('-')) {
    date.month = text.DigitsOr(0, 1, 2);
    complete = text.Take('-');
    if (complete) date.day = text.DigitsOr(0, 1, 2);
  }
  return IsValid(date) ? std::optional(DaysOf(date)) : std::nullopt;
}

char* WriteFraction(int64_t micros, char* out) {
  if (micros == 0) return out;
  *out++ = '.';
  out = WriteDigits(micros, 6, out);
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace

void FailTooLarge(std::string_view what) {
  Fail("ARITHMETIC_OVERFLOW", "A {} is too large for its type", what);
}

int64_t DayOfYear(int64_t days) {
  return days - NewYear(DateOf(days).year) + 1;
}

int64_t AddMonths(int64_t days, int64_t months) {
  // The day on which each month starts in an era, which begins in March.
  static constexpr uint64_t kEraMonths = 4800;
  static constexpr uint64_t kEraDays = 146'097;
  static constexpr auto kStarts = [] {
    std::array<uint32_t, kEraMonths + 1> starts{};
    for (uint32_t i = 0; i < starts.size(); ++i) {
      const uint32_t year = i / 12;
      starts[i] = (year * 1461 / 4) - (year / 100) + (year / 400) + (((153 * (i % 12)) + 2) / 5);
    }
    return starts;
  }();
  const auto early = static_cast<uint64_t>(days + kEarlyDays);
  const auto day = static_cast<uint32_t>(early % kEraDays);
  uint64_t from = (day + 15) * kEraMonths / kEraDays;  // the day's month, or the next
  from -= kStarts[from] > day ? 1 : 0;
  const uint64_t total = (early / kEraDays * kEraMonths) + from + months;
  const uint64_t to = total % kEraMonths;
  const uint32_t in_era = std::min(kStarts[to] + (day - kStarts[from]), kStarts[to + 1] - 1);
  return static_cast<int64_t>((total / kEraMonths * kEraDays) + in_era - kEarlyDays);
}

int64_t NowMicros() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

std::string_view MonthName(int64_t month) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"January", "February", "March", "April", "May", "June", "July", "August", "September",
       "October", "November", "December"});
  return kNames.at(month - 1);
}

std::string_view WeekdayName(int64_t weekday) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
  return kNames.at(weekday);
}

const Zone& Zone::Utc() {
  static const Zone utc("UTC", {{INT64_MIN, 0}});
  return utc;
}

int64_t Zone::FindOffset(int64_t instant) const {
  if (instant >= NewYear(kLastYear + 1) * kDayMicros) instant = InKnownYear(instant);
  // Unlike upper_bound's, this search has no branch for a column of times to make unforeseeable.
  const Change* latest = changes_.data();
  for (size_t count = changes_.size(); count > 1; count -= count / 2)
    latest += latest[count / 2].instant <= instant ? count / 2 : 0;
  return latest->offset;
}

int64_t Zone::FindInstant(int64_t local, std::optional<int64_t> near) const {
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
  std::array<int64_t, 3> parts = {cursor.DigitsOr(99, 1, 2)};
  for (size_t i = 1; i < 3 && !cursor.rest.empty() && (!colons || cursor.Take(':')); ++i) {
    parts[i] = cursor.DigitsOr(99, colons ? 1 : 2, 2);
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
  if (!cursor.Take('T') && std::ranges::count(cursor.rest.substr(0, 3), ':') == 0) {
    bool complete = false;
    written.days = TakeDate(cursor, 6, complete);
    if (!written.days) return std::nullopt;
    if (cursor.rest.empty()) return written;
    if (!complete || (!cursor.Take(' ') && !cursor.Take('T'))) return std::nullopt;
  }
  const int64_t hour = cursor.DigitsOr(99, 1, 2);
  const int64_t minute = cursor.Take(':') ? cursor.DigitsOr(99, 1, 2) : 0;
  int64_t second = 0;
  if (cursor.Take(':')) {
    second = cursor.DigitsOr(99, 1, 2);
    if (cursor.Take('.')) written.time_of_day = cursor.Micros();
    written.zone = Trimmed(std::exchange(cursor.rest, {}));
  }
  if (!cursor.rest.empty() || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  written.time_of_day += (hour * kHourMicros) + (minute * kMinuteMicros) + (second * kSecondMicros);
  return written;
}

char* WriteDate(int64_t days, char* out) {
  const auto [year, month, day] = DateOf(days);
  if (year < 0 || year > 9999) {
    *out++ = year < 0 ? '-' : '+';
    out = WriteDigits(std::abs(year), 4, out);
  } else {
    out = WriteTwoDigits(year % 100, WriteTwoDigits(year / 100, out));
  }
  out[0] = out[3] = '-';
  WriteTwoDigits(month, out + 1);
  return WriteTwoDigits(day, out + 4);
}

char* WriteTime(int64_t time_of_day, char* out) {
  const auto seconds = static_cast<uint32_t>(time_of_day / kSecondMicros);
  out[2] = out[5] = ':';
  WriteTwoDigits(seconds / 3600, out);
  WriteTwoDigits(seconds / 60 % 60, out + 3);
  return WriteFraction(time_of_day % kSecondMicros, WriteTwoDigits(seconds % 60, out + 6));
}

char* WriteTimestamp(int64_t local, char* out) {
  out = WriteDate(FloorDiv(local, kDayMicros), out);
  *out++ = ' ';
  return WriteTime(FloorMod(local, kDayMicros), out);
}

std::string TimestampText(int64_t local) {
  std::array<char, kTimeBytes> text{};
  return {text.data(), WriteTimestamp(local, text.data())};
}

std::string FractionText(int64_t micros) {
  std::array<char, kTimeBytes> text{};
  return {text.data(), WriteFraction(micros, text.data())};
}

int64_t Cursor::Micros() {
  const size_t size = rest.size();
  const int64_t first_six = DigitsOr(0, 0, 6);
  const auto missing = static_cast<int>(6 - (size - rest.size()));
  while (!rest.empty() && IsDigit(rest[0])) rest.remove_prefix(1);
  return first_six * static_cast<int64_t>(Pow10(missing));
}

}  // namespace lakelet::spark
