// Reads a text by the parts of a DatePattern.

#include <algorithm>
#include <array>

#include "spark/date_pattern.h"
#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

using Part = DatePattern::Part;

constexpr int64_t kAbsent = INT64_MIN;

// What has been read of a time. A field that comes twice must have one value.
class Fields {
 public:
  Fields() { fields_.fill(kAbsent); }

  bool Has(char letter) const { return fields_[Place(letter)] != kAbsent; }
  int64_t Get(char letter, int64_t otherwise) const {
    return Has(letter) ? fields_[Place(letter)] : otherwise;
  }
  bool Set(char letter, int64_t value) {
    if (value == kAbsent || Get(letter, value) != value) return false;
    fields_[Place(letter)] = value;
    return true;
  }

  // NULL if there is no such time.
  Datum Time(const Zone* otherwise) const {
    const int64_t year = Get('y', 1970);
    Date date{Get('G', 1) == 1 ? year : 1 - year, Get('M', 1), Get('d', 1)};
    if (Has('D')) {
      const Date counted = DateOf(DaysOf({date.year, 1, Get('D', 1)}));
      const bool fits = counted.year == date.year && counted.month == Get('M', counted.month) &&
                        counted.day == Get('d', counted.day);
      if (!fits) return {};
      date = counted;
    }
    const int64_t hour = Get('H', Get('K', 0) + (12 * Get('a', 0)));
    if (!IsValid(date) || std::abs(year) > 290'000 || hour > 23 || Get('m', 0) > 59 ||
        Get('s', 0) > 59 || Get('a', hour / 12) != hour / 12) {
      return {};
    }
    const int64_t local =
        LocalTime(DaysOf(date), (hour * kHourMicros) + (Get('m', 0) * kMinuteMicros) +
                                    (Get('s', 0) * kSecondMicros) + Get('S', 0));
    if (otherwise == nullptr) return local;
    return Has('X') ? local - Get('X', 0) : (zone != nullptr ? zone : otherwise)->ToInstant(local);
  }

  const Zone* zone = nullptr;

 private:
  // The letters under which what has been read is kept.
  static constexpr std::string_view kFields = "GyDMdaKHmsSX";
  static size_t Place(char letter) {
    static constexpr auto kPlaces = [] {
      std::array<uint8_t, 128> places{};
      for (size_t i = 0; i < kFields.size(); ++i) places[kFields[i]] = i;
      return places;
    }();
    return kPlaces[letter];
  }

  std::array<int64_t, kFields.size()> fields_;
};

class Reader {
 public:
  Reader(std::string_view whole, Fields& fields, const ZoneRules& rules)
      : text{whole}, fields_(fields), rules_(rules) {}

  bool Read(const Part& part) {
    switch (part.letter) {
      case 0:
        return text.TakeWord(part.literal);
      case 'G':
        return part.count == 4 ? Named('G', {"Before Christ", "Anno Domini"})
                               : Named('G', {"BC", "AD"});
      case 'a':
        return Named('a', {"AM", "PM"});
      case 'y':
        return Year(part);
      case 'M':
      case 'L':
        if (part.count > 2) return MonthByName(part.count > 3);
        return fields_.Set('M', Number(part, part.count == 1 ? 9 : 2));
      case 'S': {
        Cursor digits{text.rest.substr(0, part.count)};
        return text.Digits(1, part.count) && fields_.Set('S', digits.Micros());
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
        const int64_t value = Number(part, part.count == 1 ? 9 : 2 + (part.letter == 'D'));
        if (part.letter == 'h') return value >= 1 && value <= 12 && fields_.Set('K', value % 12);
        if (part.letter == 'k') return value >= 1 && value <= 24 && fields_.Set('H', value % 24);
        return value >= 0 && (part.letter != 'K' || value < 12) && fields_.Set(part.letter, value);
    }
  }

  Cursor text;

 private:
  // A number of any width leaves the digits that fixed numbers right after it need.
  int64_t Number(const Part& part, size_t most) {
    if (part.letter == 'y' && part.before_fraction) return kAbsent;  // as in Spark
    if (most > part.count && part.later_digits != 0) {
      const size_t available = std::ranges::find_if_not(text.rest, IsDigit) - text.rest.begin();
      most = std::clamp(available - std::min(available, part.later_digits), part.count, most);
    }
    return text.DigitsOr(kAbsent, part.count, most);
  }

  bool MonthByName(bool in_full) {
    const int month = text.rest.size() < 3 ? 0 : MonthStarting(text.rest.begin());
    if (month == 0 || (in_full && !text.TakeWord(MonthName(month)))) return false;
    if (!in_full) text.rest.remove_prefix(3);
    return fields_.Set('M', month);
  }

  bool Named(char letter, std::initializer_list<std::string_view> names) {
    const auto* found = std::ranges::find_if(names, [&](auto name) { return text.TakeWord(name); });
    return found != names.end() && fields_.Set(letter, found - names.begin());
  }

  bool Year(const Part& part) {
    if (part.count == 2) {
      const int64_t year = text.DigitsOr(kAbsent, 2, 2);
      return year != kAbsent && fields_.Set('y', 2000 + year);
    }
    const bool negative = text.Take('-');
    const bool longer = negative || part.count < 4 || text.Take('+');
    const int64_t year = Number(part, longer ? 9 : part.count);
    return year != kAbsent && fields_.Set('y', negative ? -year : year);
  }

  bool Offset(const Part& part) {
    if (part.letter != 'x' && (part.letter != 'Z' || part.count == 5) && text.TakeWord("Z")) {
      return fields_.Set('X', 0);
    }
    std::array<char, DatePattern::kPartBytes> room{};
    const std::string_view example(room.data(),
                                   DatePattern::WriteOffset(part, 90 * kMinuteMicros, room.data()));
    std::string_view written = text.rest.substr(0, example.size());
    if (part.count == 1 && part.letter != 'Z' && !ParseOffset(written))
      written = written.substr(0, 3);
    const bool same_form = written.find(':') == example.find(':') &&
                           (written.size() == example.size() || part.count == 1);
    text.rest.remove_prefix(written.size());
    return same_form && written.size() > 2 &&
           fields_.Set('X', ParseOffset(written).value_or(kAbsent));
  }

  bool ZoneName() {
    const std::string_view name = text.rest.substr(0, text.rest.find_first_of(" ])"));
    text.rest.remove_prefix(name.size());
    const bool plain = HasWord("UTC GMT Z", name) || name.find_first_of("/+-") < name.size();
    if (!plain && !name.empty() && IsLetter(name[0]))
      Refuse("abbreviations of time zones in patterns");
    fields_.zone = FindZone(name, rules_);
    return fields_.zone != nullptr;
  }

  Fields& fields_;
  const ZoneRules& rules_;
};

}  // namespace

// Flattened, so that the place in the text stays in a register.
[[gnu::flatten]] Datum DatePattern::ReadParts(std::string_view text, const Zone* zone,
                                              const ZoneRules& rules) const {
  // How things stood before an optional section, which counts only if all of it matches.
  struct Before {
    Fields fields;
    Cursor text;
    bool matches;
  };
  std::vector<Before> open;
  Fields fields;
  Reader reader(text, fields, rules);
  bool matches = true;
  const auto close = [&] {
    if (!matches) {
      fields = open.back().fields;
      reader.text = open.back().text;
    }
    matches = open.back().matches;
    open.pop_back();
  };
  for (const Part& part : parts_) {
    if (part.letter == '[') {
      open.push_back({fields, reader.text, matches});
    } else if (part.letter == ']') {
      close();
    } else {
      matches = matches && reader.Read(part);
    }
  }
  while (!open.empty()) close();
  return matches && reader.text.rest.empty() ? fields.Time(zone) : Datum();
}

}  // namespace lakelet::spark
