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

std::string OffsetText(const Part& part, int64_t offset) {
  const int64_t seconds = std::abs(offset) / kSecondMicros;
  const bool named = part.letter == 'O' || (part.letter == 'Z' && part.count == 4);
  const bool iso = part.letter == 'X' || (part.letter == 'Z' && part.count == 5);
  if (seconds == 0 && (named || iso)) return named ? "GMT" : "Z";
  const bool colons = named || part.count == 5 || (part.count == 3 && part.letter != 'Z');
  const bool brief = part.count == 1 && part.letter != 'Z';
  std::string text = fmt::format("{}{}{:0{}}", named ? "GMT" : "", offset < 0 ? '-' : '+',
                                 seconds / 3600, named && brief ? 1 : 2);
  if (!brief || seconds % 3600 != 0)
    text += fmt::format("{}{:02}", colons ? ":" : "", seconds / 60 % 60);
  if ((named || part.count > 3) && seconds % 60 != 0) {
    text += fmt::format("{}{:02}", colons ? ":" : "", seconds % 60);
  }
  return text;
}

std::string PartText(const Part& part, int64_t instant, const Zone& zone) {
  const int64_t local = zone.ToLocal(instant);
  const int64_t days = FloorDiv(local, kDayMicros);
  const int64_t time = FloorMod(local, kDayMicros);
  const int64_t hour = time / kHourMicros;
  const auto number = [&](int64_t value) { return fmt::format("{:0{}}", value, part.count); };
  const auto name = [&](std::string_view full) {
    return std::string(part.count == 4 ? full : full.substr(0, 3));
  };
  const Date date = DateOf(days);
  const int64_t quarter = (date.month + 2) / 3;
  switch (part.letter) {
    case 'G':
      if (part.count == 4) return date.year > 0 ? "Anno Domini" : "Before Christ";
      return date.year > 0 ? "AD" : "BC";
    case 'y': {
      if (part.count == 2) return number(std::abs(date.year) % 100);
      const std::string digits = number(std::abs(date.year));
      if (date.year < 0) return "-" + digits;
      return part.count > 3 && digits.size() > part.count ? "+" + digits : digits;
    }
    case 'D':
      return number(DayOfYear(days));
    case 'M':
    case 'L':
      return part.count < 3 ? number(date.month) : name(MonthName(date.month));
    case 'd':
      return number(date.day);
    case 'Q':
    case 'q':
      if (part.count < 4) return part.count < 3 ? number(quarter) : fmt::format("Q{}", quarter);
      return fmt::format("{} quarter", std::array{"1st", "2nd", "3rd", "4th"}[quarter - 1]);
    case 'E':
      return name(WeekdayName(Weekday(days)));
    case 'F':
      return number(((date.day - 1) % 7) + 1);
    case 'a':
      return hour < 12 ? "AM" : "PM";
    case 'h':
      return number(((hour + 11) % 12) + 1);
    case 'K':
      return number(hour % 12);
    case 'k':
      return number(((hour + 23) % 24) + 1);
    case 'H':
      return number(hour);
    case 'm':
      return number(time / kMinuteMicros % 60);
    case 's':
      return number(time / kSecondMicros % 60);
    case 'S':
      return fmt::format("{:06}000", time % kSecondMicros).substr(0, part.count);
    case 'V':
      return zone.Name();
    case 'z':
      if (zone.Name() != "UTC" && zone.Name() != "Etc/UTC") Refuse("z, the name of a time zone");
      return part.count == 4 ? "Coordinated Universal Time" : "UTC";
    default:
      return OffsetText(part, local - instant);
  }
}

// Reads one text by a pattern's parts.
class Reading {
 public:
  Reading(std::string_view text, const std::vector<Part>& parts, const ZoneRules& rules)
      : parts_(&parts), rules_(&rules), text_{text} {
    fields_.fill(kAbsent);
  }

  std::optional<int64_t> Run(const Zone* zone) {
    if (!Section() || !text_.rest.empty()) return std::nullopt;
    const int64_t year = Get('y', 1970);
    Date date{Get('G', 1) == 1 ? year : 1 - year, Get('M', 1), Get('d', 1)};
    if (Has('D')) {
      const Date counted = DateOf(DaysOf({date.year, 1, Get('D', 1)}));
      const bool fits = counted.year == date.year && counted.month == Get('M', counted.month) &&
                        counted.day == Get('d', counted.day);
      if (!fits) return std::nullopt;
      date = counted;
    }
    const int64_t hour = Get('H', Get('K', 0) + (12 * Get('a', 0)));
    if (!IsValid(date) || std::abs(year) > 290'000 || hour > 23 || Get('m', 0) > 59 ||
        Get('s', 0) > 59 || Get('a', hour / 12) != hour / 12) {
      return std::nullopt;
    }
    const int64_t local =
        LocalTime(DaysOf(date), (hour * kHourMicros) + (Get('m', 0) * kMinuteMicros) +
                                    (Get('s', 0) * kSecondMicros) + Get('S', 0));
    if (zone == nullptr) return local;
    return Has('X') ? local - Get('X', 0) : (zone_ != nullptr ? zone_ : zone)->ToInstant(local);
  }

 private:
  static constexpr int64_t kAbsent = INT64_MIN;

  bool Has(char letter) const { return fields_[letter - 'A'] != kAbsent; }
  int64_t Get(char letter, int64_t otherwise) const {
    return Has(letter) ? fields_[letter - 'A'] : otherwise;
  }
  bool Set(char letter, std::optional<int64_t> value) {
    if (!value || Get(letter, *value) != *value) return false;
    fields_[letter - 'A'] = *value;
    return true;
  }

  // Up to the end of the pattern, or of an optional part of it.
  bool Section() {
    bool matches = true;
    for (; next_ < parts_->size() && (*parts_)[next_].letter != ']'; ++next_) {
      if ((*parts_)[next_].letter == '[') {
        Reading attempt = *this;
        ++attempt.next_;
        const bool present = attempt.Section();
        next_ = attempt.next_;
        if (present) *this = attempt;
      } else {
        matches = matches && Read((*parts_)[next_]);
      }
    }
    return matches;
  }

  // A number of any width leaves the digits that fixed numbers right after it need.
  std::optional<int64_t> Number(const Part& part, size_t most) {
    size_t available = std::min(text_.rest.find_first_not_of("0123456789"), text_.rest.size());
    for (size_t i = next_ + 1; i < parts_->size() && (most > part.count || part.letter == 'y');
         ++i) {
      const Part& later = (*parts_)[i];
      const bool fixed = IsOneOf(later.letter, "yMdhKkHms") && later.count == 2;
      if (later.letter == 'S' && part.letter == 'y') return std::nullopt;  // as in Spark
      if (!fixed && (later.letter != 'y' || later.count < 4)) break;
      available -= std::min(available, later.count);
    }
    return text_.Digits(part.count, std::min(most, std::max(available, part.count)));
  }

  bool Named(char letter, std::initializer_list<std::string_view> names) {
    const auto* found =
        std::ranges::find_if(names, [&](auto name) { return text_.TakeWord(name); });
    return found != names.end() && Set(letter, found - names.begin());
  }

  bool Year(const Part& part) {
    if (part.count == 2) {
      const std::optional<int64_t> year = text_.Digits(2, 2);
      return year && Set('y', 2000 + *year);
    }
    const bool negative = text_.Take('-');
    const bool longer = negative || part.count < 4 || text_.Take('+');
    const std::optional<int64_t> year = Number(part, longer ? 9 : part.count);
    return year && Set('y', negative ? -*year : *year);
  }

  bool Offset(const Part& part) {
    if (part.letter != 'x' && (part.letter != 'Z' || part.count == 5) && text_.TakeWord("Z")) {
      return Set('X', 0);
    }
    const std::string example = OffsetText(part, 90 * kMinuteMicros);
    std::string_view written = text_.rest.substr(0, example.size());
    if (part.count == 1 && part.letter != 'Z' && !ParseOffset(written))
      written = written.substr(0, 3);
    const bool same_form = written.find(':') == example.find(':') &&
                           (written.size() == example.size() || part.count == 1);
    text_.rest.remove_prefix(written.size());
    return same_form && written.size() > 2 && Set('X', ParseOffset(written));
  }

  bool ZoneName() {
    const std::string_view name = text_.rest.substr(0, text_.rest.find_first_of(" ])"));
    text_.rest.remove_prefix(name.size());
    const bool plain = HasWord("UTC GMT Z", name) || name.find_first_of("/+-") < name.size();
    if (!plain && !name.empty() && IsLetter(name[0]))
      Refuse("abbreviations of time zones in patterns");
    zone_ = FindZone(name, *rules_);
    return zone_ != nullptr;
  }

  bool Read(const Part& part) {
    switch (part.letter) {
      case 0:
        return text_.TakeWord(part.literal);
      case 'G':
        return part.count == 4 ? Named('G', {"Before Christ", "Anno Domini"})
                               : Named('G', {"BC", "AD"});
      case 'a':
        return Named('a', {"AM", "PM"});
      case 'y':
        return Year(part);
      case 'M':
      case 'L':
        for (int64_t month = 1; month <= 12 && part.count > 2; ++month) {
          if (text_.TakeWord(MonthName(month).substr(0, part.count == 3 ? 3 : 9)))
            return Set('M', month);
        }
        return part.count < 3 && Set('M', Number(part, part.count == 1 ? 9 : 2));
      case 'S': {
        Cursor digits{text_.rest.substr(0, part.count)};
        return text_.Digits(1, part.count) && Set('S', digits.Micros());
      }
      case 'V':
      case 'z':
      case 'O':
        return ZoneName();
      case 'X':
      case 'x':
      case 'Z':
        return Offset(part);
      default:
        const int64_t value =
            Number(part, part.count == 1 ? 9 : 2 + (part.letter == 'D')).value_or(-1);
        if (part.letter == 'h') return value >= 1 && value <= 12 && Set('K', value % 12);
        if (part.letter == 'k') return value >= 1 && value <= 24 && Set('H', value % 24);
        return value >= 0 && (part.letter != 'K' || value < 12) && Set(part.letter, value);
    }
  }

  const std::vector<Part>* parts_;
  const ZoneRules* rules_;
  Cursor text_;
  size_t next_ = 0;
  std::array<int64_t, 'z' - 'A' + 1> fields_{};
  const Zone* zone_ = nullptr;
};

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
}

std::string DatePattern::Format(int64_t instant, const Zone& zone) const {
  std::string text;
  for (const Part& part : parts_) {
    text += IsLetter(part.letter) ? PartText(part, instant, zone) : part.literal;
  }
  return text;
}

std::optional<int64_t> DatePattern::Parse(std::string_view text, const Zone* zone,
                                          const ZoneRules& rules) const {
  for (const Part& part : parts_) {
    if (IsOneOf(part.letter, "EF")) BadPattern("INCONSISTENT_BEHAVIOR_CROSS_VERSION", pattern_);
    if (IsOneOf(part.letter, "Qq")) BadPattern("INVALID_DATETIME_PATTERN", pattern_);
  }
  return Reading(text, parts_, rules).Run(zone);
}

}  // namespace lakelet::spark
