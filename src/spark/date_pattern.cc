#include "spark/date_pattern.h"

#include <algorithm>
#include <array>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

using Part = DatePattern::Part;

// The letters, and how often each may be repeated.
constexpr std::string_view kLetters = "GyDMLdQqEFahKkHmsSVzOXxZ";
constexpr std::string_view kMostRepeats = "463442444112222229244555";

bool IsOneOf(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

[[noreturn]] void BadPattern(std::string_view error_class, std::string_view pattern) {
  Fail(error_class, "'{}' is not a valid pattern of a date or time, such as yyyy-MM-dd HH:mm:ss",
       pattern);
}

void CheckPart(const Part& part, std::string_view pattern) {
  if (IsOneOf(part.letter, "YWwuec")) {
    Fail("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN",
         "The pattern '{}' has the letter {}, which counts in weeks. Use extract", pattern,
         part.letter);
  }
  const size_t known = kLetters.find(part.letter);
  if (known == std::string_view::npos) BadPattern("INVALID_DATETIME_PATTERN", pattern);
  if (part.count > static_cast<size_t>(kMostRepeats[known] - '0') ||
      (part.letter == 'V' && part.count == 1)) {
    BadPattern(IsOneOf(part.letter, "QqVO") ? "INVALID_DATETIME_PATTERN"
                                            : "INCONSISTENT_BEHAVIOR_CROSS_VERSION",
               pattern);
  }
}

// A time as the clocks of a zone show it.
struct Clock {
  Clock(int64_t instant, const Zone& shown_in)
      : zone(shown_in),
        offset(zone.OffsetAt(instant)),
        days(FloorDiv(AddExact(instant, offset), kDayMicros)),
        micros(FloorMod(instant + offset, kDayMicros)),
        seconds(micros / kSecondMicros),
        date(DateOf(days)) {}

  const Zone& zone;
  int64_t offset;
  int64_t days;
  uint64_t micros;  // of the day
  uint32_t seconds;
  Date date;
};

char* WriteYear(int64_t year, size_t count, char* out) {
  if (count == 2) return WriteTwoDigits(std::abs(year) % 100, out);
  if (count == 4 && year >= 0 && year <= 9999)
    return WriteTwoDigits(year % 100, WriteTwoDigits(year / 100, out));
  if (year < 0) *out++ = '-';
  if (count > 3 && year >= Pow10(static_cast<int>(count))) *out++ = '+';
  return WriteDigits(std::abs(year), count, out);
}

char* WritePart(const Part& part, const Clock& time, char* out) {
  const auto number = [&](uint32_t value) {  // below 100, in one or two places
    if (part.count == 2 || value > 9) return WriteTwoDigits(value, out);
    *out = static_cast<char>('0' + value);
    return out + 1;
  };
  const auto name = [&](std::string_view full) {
    return WriteText(part.count == 4 ? full : full.substr(0, 3), out);
  };
  const Date& date = time.date;
  const uint32_t hour = time.seconds / 3600;
  switch (part.letter) {
    case 'G':
      if (part.count == 4) return WriteText(date.year > 0 ? "Anno Domini" : "Before Christ", out);
      return WriteText(date.year > 0 ? "AD" : "BC", out);
    case 'y':
      return WriteYear(date.year, part.count, out);
    case 'D':
      return WriteDigits(DayOfYear(time.days), part.count, out);
    case 'M':
    case 'L':
      return part.count < 3 ? number(date.month) : name(MonthName(date.month));
    case 'd':
      return number(date.day);
    case 'Q':
    case 'q': {
      const int64_t quarter = (date.month + 2) / 3;
      if (part.count < 3) return number(quarter);
      if (part.count == 3) return WriteDigits(quarter, 1, WriteText("Q", out));
      return WriteText(" quarter",
                       WriteText(std::array{"1st", "2nd", "3rd", "4th"}[quarter - 1], out));
    }
    case 'E':
      return name(WeekdayName(Weekday(time.days)));
    case 'F':
      return number(((date.day - 1) % 7) + 1);
    case 'a':
      return WriteText(hour < 12 ? "AM" : "PM", out);
    case 'h':
      return number(((hour + 11) % 12) + 1);
    case 'K':
      return number(hour % 12);
    case 'k':
      return number(((hour + 23) % 24) + 1);
    case 'H':
      return number(hour);
    case 'm':
      return number(time.seconds / 60 % 60);
    case 's':
      return number(time.seconds % 60);
    case 'S':
      WriteDigits(time.micros % kSecondMicros * 1000, 9, out);
      return out + part.count;
    case 'V':
      return WriteText(time.zone.Name(), out);
    case 'z':
      if (!HasWord("UTC Etc/UTC", time.zone.Name())) Refuse("z, the name of a time zone");
      return WriteText(part.count == 4 ? "Coordinated Universal Time" : "UTC", out);
    default:
      return DatePattern::WriteOffset(part, time.offset, out);
  }
}

// The picture of a TimeLayout that reads as the parts do, or an empty one.
std::string PictureOf(const std::vector<Part>& parts) {
  std::string picture;
  for (const Part& part : parts) {
    const bool fits = part.letter == 0
                          ? part.literal.find_first_of(TimeLayout::kLetters) == std::string::npos
                          : IsOneOf(part.letter, TimeLayout::kLetters);
    if (!fits || (part.letter == 'y' && part.before_fraction)) return "";
    picture.append(part.count, part.letter) += part.literal;
  }
  return picture;
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern) : pattern_(pattern) {
  int open_sections = 0;
  bool quoted = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i + 1).starts_with('\'')) {
      quoted = !quoted;
    } else if (!quoted && IsLetter(c)) {
      const size_t end = std::min(pattern.find_first_not_of(c, i), pattern.size());
      CheckPart(parts_.emplace_back(Part{c, end - i}), pattern);
      i = end - 1;
    } else if (!quoted && IsOneOf(c, "[]#{}")) {
      open_sections += c == '[' ? 1 : -1;
      if (!IsOneOf(c, "[]") || open_sections < 0 || open_sections > kMaxNesting) {
        BadPattern("INCONSISTENT_BEHAVIOR_CROSS_VERSION", pattern);
      }
      parts_.push_back({c});
    } else {
      if (parts_.empty() || parts_.back().letter != 0) parts_.emplace_back();
      parts_.back().literal += c;
      if (c == '\'') ++i;
    }
  }
  if (quoted) BadPattern("INVALID_DATETIME_PATTERN", pattern);
  for (size_t i = parts_.size(); i-- > 0;) {
    const Part& part = parts_[i];
    most_bytes_ += IsLetter(part.letter) ? kPartBytes : part.literal.size();
    if (part.letter == 'V') ++zone_names_;
    if (IsOneOf(part.letter, "EFQq")) unreadable_ = part.letter;
    if (i == 0) break;
    const bool fixed = (IsOneOf(part.letter, "yMdhKkHms") && part.count == 2) ||
                       (part.letter == 'y' && part.count >= 4);
    parts_[i - 1].later_digits = fixed ? part.count + part.later_digits : 0;
    parts_[i - 1].before_fraction = fixed ? part.before_fraction : part.letter == 'S';
  }
  layout_ = TimeLayout(PictureOf(parts_));
}

char* DatePattern::WriteOffset(const Part& part, int64_t offset, char* out) {
  const auto seconds = static_cast<uint32_t>(std::abs(offset) / kSecondMicros);
  const bool named = part.letter == 'O' || (part.letter == 'Z' && part.count == 4);
  const bool iso = part.letter == 'X' || (part.letter == 'Z' && part.count == 5);
  if (named) out = WriteText("GMT", out);
  if (seconds == 0 && (named || iso)) return named ? out : WriteText("Z", out);
  const bool colons = named || part.count == 5 || (part.count == 3 && part.letter != 'Z');
  const bool brief = part.count == 1 && part.letter != 'Z';
  *out++ = offset < 0 ? '-' : '+';
  out = WriteDigits(seconds / 3600, named && brief ? 1 : 2, out);
  if (!brief || seconds % 3600 != 0)
    out = WriteTwoDigits(seconds / 60 % 60, WriteText(colons ? ":" : "", out));
  if ((named || part.count > 3) && seconds % 60 != 0)
    out = WriteTwoDigits(seconds % 60, WriteText(colons ? ":" : "", out));
  return out;
}

Datum DatePattern::Format(int64_t instant, const Zone& zone, Context& memory) const {
  const Clock time(instant, zone);
  char* out = memory.Room(most_bytes_ + (zone_names_ * zone.Name().size()));
  for (const Part& part : parts_) {
    if (part.literal.size() == 1) {
      *out++ = part.literal[0];
    } else {
      out = IsLetter(part.letter) ? WritePart(part, time, out) : WriteText(part.literal, out);
    }
  }
  return memory.Written(out);
}

Datum DatePattern::Parse(std::string_view text, const Zone* zone, const ZoneRules& rules) const {
  if (const int64_t local = layout_.Read(text); local != TimeLayout::kNoMatch)
    return zone == nullptr ? local : zone->ToInstant(local);
  if (unreadable_ != 0) {
    BadPattern(IsOneOf(unreadable_, "EF") ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION"
                                          : "INVALID_DATETIME_PATTERN",
               pattern_);
  }
  return ReadParts(text, zone, rules);
}

}  // namespace lakelet::spark
