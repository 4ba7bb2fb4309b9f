#include "spark/intervals.h"

#include <algorithm>
#include <array>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// What stands before each unit in a literal, unless it is the first.
constexpr std::string_view kSeparators = " -  ::";

struct NamedUnit {
  std::string_view name;
  Unit unit;
  int64_t Span::* part;
  int64_t size;
};

constexpr auto kNamedUnits = std::to_array<NamedUnit>({
    {"year", kYear, &Span::months, 12},
    {"month", kMonth, &Span::months, 1},
    {"week", kDay, &Span::days, 7},
    {"day", kDay, &Span::days, 1},
    {"hour", kHour, &Span::micros, kHourMicros},
    {"minute", kMinute, &Span::micros, kMinuteMicros},
    {"second", kSecond, &Span::micros, kSecondMicros},
    {"millisecond", kSecond, &Span::micros, 1000},
    {"microsecond", kSecond, &Span::micros, 1},
});

std::string CalendarText(const Span& span) {
  std::vector<std::string> parts;
  const auto add = [&](int64_t amount, std::string_view unit) {
    if (amount != 0) parts.push_back(fmt::format("{} {}", amount, unit));
  };
  add(span.months / 12, "years");
  add(span.months % 12, "months");
  add(span.days, "days");
  add(span.micros / kHourMicros, "hours");
  add(span.micros / kMinuteMicros % 60, "minutes");
  if (const int64_t micros = span.micros % kMinuteMicros; micros != 0 || parts.empty()) {
    const Numeral seconds = Numeral::Of(Decimal{micros, 6});
    parts.push_back(seconds.Plain(seconds.Scale()) + " seconds");
  }
  return Join(parts, " ");
}

}  // namespace

Span Span::Of(const Datum& value, TypeId kind) {
  if (kind == kYearMonth) return {.months = value.Long()};
  if (kind == kDayTime) return {0, value.Long() / kDayMicros, value.Long() % kDayMicros};
  return {static_cast<int32_t>(value.Whole() >> 96), static_cast<int32_t>(value.Whole() >> 64),
          value.Long()};
}

Datum Span::Packed() const {
  if (!FitsBits(months, 32) || !FitsBits(days, 32)) {
    Fail("ARITHMETIC_OVERFLOW", "An interval is too long");
  }
  return (Int128{months} << 96) | (Int128{static_cast<uint32_t>(days)} << 64) |
         static_cast<uint64_t>(micros);
}

Span Span::Times(int64_t factor) const {
  return {MultiplyExact(months, factor), MultiplyExact(days, factor),
          MultiplyExact(micros, factor)};
}

int64_t AddSpan(int64_t instant, const Span& span, const Zone& zone) {
  if (span.months != 0 || span.days != 0) {
    const int64_t local = zone.ToLocal(instant);
    const int64_t days = AddMonths(FloorDiv(local, kDayMicros), span.months) + span.days;
    instant = zone.ToInstant(LocalTime(days, FloorMod(local, kDayMicros)), instant);
  }
  return AddExact(instant, span.micros);
}

int64_t UnitSize(int unit) {
  return std::array<int64_t, 6>{12, 1, kDayMicros, kHourMicros, kMinuteMicros, kSecondMicros}[unit];
}

std::string IntervalText(const Datum& value, const Type& type) {
  if (type == kCalendar) return CalendarText(Span::Of(value, kCalendar));
  std::string text = value.Long() < 0 ? "-" : "";
  auto rest = static_cast<uint64_t>(Abs(value.Long()));
  for (int unit = type.first_unit; unit <= type.last_unit; ++unit) {
    if (unit != type.first_unit) text += kSeparators[unit];
    text += fmt::format("{:0{}}", rest / UnitSize(unit), unit > kDay ? 2 : 1);
    rest %= UnitSize(unit);
  }
  if (type.last_unit == kSecond) text += FractionText(static_cast<int64_t>(rest));
  return fmt::format("INTERVAL '{}'{}", text, type.Sql().substr(std::size("INTERVAL") - 1));
}

std::optional<int64_t> ParseIntervalFields(std::string_view text, const Type& type) {
  Cursor cursor{Trimmed(text)};
  const bool negative = cursor.Take('-');
  if (!negative) cursor.Take('+');
  Int128 total = 0;
  for (int unit = type.first_unit; unit <= type.last_unit; ++unit) {
    const bool first = unit == type.first_unit;
    if (!first && !cursor.Take(kSeparators[unit])) return std::nullopt;
    const std::optional<int64_t> amount = cursor.Digits(1, first ? 18 : 2);
    if (!amount || (!first && *amount * UnitSize(unit) >= UnitSize(unit - 1))) return std::nullopt;
    total += Int128{*amount} * UnitSize(unit);
  }
  if (type.last_unit == kSecond && cursor.Take('.')) total += cursor.Micros();
  if (negative) total = -total;
  if (!cursor.rest.empty() || !FitsBits(total, type.Bits())) return std::nullopt;
  return static_cast<int64_t>(total);
}

std::optional<WrittenSpan> ParseSpan(std::string_view text) {
  Cursor cursor{Trimmed(text)};
  cursor.TakeWord("interval ");
  const auto skip_spaces = [&] { cursor.rest = Trimmed(cursor.rest); };
  WrittenSpan written;
  do {
    skip_spaces();
    const int64_t sign = cursor.Take('-') ? -1 : 1;
    cursor.Take('+');
    skip_spaces();
    const std::optional<int64_t> amount = cursor.Digits(cursor.rest.starts_with('.') ? 0 : 1, 18);
    const bool has_fraction = cursor.Take('.');
    const int64_t fraction = cursor.Micros();
    if (!amount || !cursor.Take(' ')) return std::nullopt;
    skip_spaces();
    const auto* named = std::ranges::find_if(
        kNamedUnits, [&](const NamedUnit& each) { return cursor.TakeWord(each.name); });
    if (named == kNamedUnits.end() || (has_fraction && named->name != "second"))
      return std::nullopt;
    cursor.TakeWord("s");
    int64_t& part = written.span.*named->part;
    part = AddExact(part, sign * AddExact(MultiplyExact(*amount, named->size), fraction));
    written.first_unit = std::min<int>(written.first_unit, named->unit);
    written.last_unit = std::max<int>(written.last_unit, named->unit);
  } while (!cursor.rest.empty());
  return written;
}

}  // namespace lakelet::spark
