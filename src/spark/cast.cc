#include "spark/cast.h"

#include <array>
#include <cmath>

#include "spark/errors.h"
#include "spark/intervals.h"
#include "spark/json.h"
#include "spark/text.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

// The cast of one value of a simple type. A fault throws, or gives NULL.
class Conversion {
 public:
  Conversion(const Datum& value, const Type& from, const Type& to, Context& context, CastMode mode)
      : value_(value), from_(from), to_(to), context_(context), mode_(mode) {}

  Datum Run() const {
    if (from_ == kString) return FromText(value_.Text());
    if (from_.IsDatetime() && to_.IsDatetime()) return BetweenDatetimes();
    if (from_.IsInterval() && to_.IsInterval()) {
      return value_.Long() - (value_.Long() % UnitSize(to_.last_unit));
    }
    if (from_.IsFloating()) return FromReal(value_.Real());
    if (from_ == kTimestamp) {
      if (to_.IsIntegral()) return FromExact({FloorDiv(value_.Long(), kSecondMicros), 0});
      return FromExact({value_.Long(), 6});
    }
    if (!from_.IsInterval()) return FromExact({value_.Whole(), from_.scale});
    if (from_.last_unit == kSecond) return FromExact({value_.Long(), 6});
    return FromExact({value_.Long() / UnitSize(from_.last_unit), 0});
  }

 private:
  Datum Fault(std::string_view error_class, std::string_view problem) const {
    if (mode_ == CastMode::kTry) return {};
    const bool overflow = error_class != "CAST_INVALID_INPUT" && mode_ == CastMode::kAssign;
    Fail(overflow ? "CAST_OVERFLOW_IN_TABLE_INSERT" : error_class,
         "The {} '{}' {} {}. Correct the value, or use try_cast to get NULL", from_.Sql(),
         ToText(value_, from_, context_.SessionZone()), problem, to_.Sql());
  }
  Datum Malformed() const { return Fault("CAST_INVALID_INPUT", "is not a valid"); }
  Datum Overflow() const {
    return Fault(to_ == kDecimal ? "NUMERIC_VALUE_OUT_OF_RANGE" : "CAST_OVERFLOW", "does not fit");
  }

  Datum Whole(std::optional<Int128> number) const {
    return number && (to_ == kDecimal || FitsBits(*number, to_.Bits())) ? *number : Overflow();
  }

  Datum FromExact(Decimal number) const {
    switch (to_.id) {
      case kBoolean:
        return number.digits != 0;
      case kDecimal:
        return Whole(Rescale(number, to_.precision, to_.scale));
      case kFloat:
        return *ParseDouble(DecimalText(number), true);
      case kDouble:
        return ToDouble(number);
      case kTimestamp:
        if (from_ == kDecimal) {
          const std::optional<Int128> micros = Rescale(number, kMaxPrecision, 6, Rounding::kDown);
          if (!micros || !FitsBits(*micros, 64)) Refuse("timestamps past the year 294247");
          return *micros;
        }
        return std::clamp<Int128>(number.digits * kSecondMicros, INT64_MIN, INT64_MAX);
      case kYearMonth:
      case kDayTime:
        return Whole(Calculate('*', number, {UnitSize(to_.last_unit), 0}, kMaxPrecision, 0));
      default:
        return Whole(number.digits / Pow10(number.scale));
    }
  }

  Datum FromReal(double number) const {
    if (to_ == kBoolean) return number != 0;
    if (to_ == kDouble) return number;
    if (to_ == kFloat) return static_cast<double>(static_cast<float>(number));
    if (to_ == kDecimal) {
      if (!std::isfinite(number)) return {};
      return Whole(Numeral::Of(number).ToDecimal(to_.precision, to_.scale));
    }
    if (to_ == kTimestamp) {
      if (!std::isfinite(number)) return Malformed();
      number *= kSecondMicros;
    }
    return std::abs(number) <= 0x1p63 ? Whole(SaturatedLong(number)) : Overflow();
  }

  Datum BetweenDatetimes() const {
    const Zone& zone = context_.SessionZone();
    int64_t local = from_ == kDate ? LocalTime(value_.Long(), 0) : value_.Long();
    if (from_ == kTimestamp) local = zone.ToLocal(local);
    if (to_ == kDate) return FloorDiv(local, kDayMicros);
    return to_ == kTimestamp ? zone.ToInstant(local) : local;
  }

  Datum FromText(std::string_view raw) const {
    const std::string_view text = Trimmed(raw);
    switch (to_.id) {
      case kBinary:
        return raw;
      case kBoolean: {
        const bool yes = HasWord("t true y yes 1", Lower(text));
        return yes || HasWord("f false n no 0", Lower(text)) ? yes : Malformed();
      }
      case kDecimal: {
        const std::optional<Numeral> number = Numeral::Parse(text);
        if (!number) return Malformed();
        if (number->point > kMaxPrecision) {
          return Fault("NUMERIC_OUT_OF_SUPPORTED_RANGE", "has too many digits for");
        }
        return Whole(number->ToDecimal(to_.precision, to_.scale));
      }
      case kFloat:
      case kDouble: {
        const std::optional<double> number = ParseDouble(text, to_ == kFloat);
        return number ? *number : Malformed();
      }
      case kDate: {
        const std::optional<int64_t> days = ParseDate(text);
        return days ? *days : Malformed();
      }
      case kTimestamp:
      case kTimestampNtz:
      case kTime:
        return TimeFromText(text);
      case kYearMonth:
      case kDayTime:
        return IntervalFromText(text);
      case kCalendar: {
        const std::optional<WrittenSpan> written = ParseSpan(text);
        return written ? written->span.Packed() : Datum();
      }
      default:
        const std::optional<int64_t> number = ParseInteger(text);
        return number && FitsBits(*number, to_.Bits()) ? *number : Malformed();
    }
  }

  Datum TimeFromText(std::string_view text) const {
    const std::optional<WrittenTime> time = ParseTimestamp(text);
    if (!time || (to_ != kTimestamp && time->days.has_value() == (to_ == kTime)))
      return Malformed();
    if (to_ == kTime) return time->time_of_day;
    const Zone* zone = time->zone.empty() ? &context_.SessionZone()
                                          : FindZone(time->zone, context_.Surroundings().rules);
    if (zone == nullptr) return Malformed();
    const int64_t days = time->days ? *time->days : zone->DayOf(NowMicros());
    if (!FitsBits((Int128{days} * kDayMicros) + time->time_of_day, 64)) return Malformed();
    const int64_t local = LocalTime(days, time->time_of_day);
    return to_ == kTimestamp ? zone->ToInstant(local) : local;
  }

  // Either the fields alone, or a whole literal of the same units.
  Datum IntervalFromText(std::string_view text) const {
    Cursor cursor{text};
    int64_t sign = 1;
    if (cursor.TakeWord("interval ")) {
      const std::vector<std::string_view> parts = Split(cursor.rest, "'");
      if (parts.size() == 3 && SameWord("interval" + std::string(parts[2]), to_.Name())) {
        sign = Trimmed(parts[0]) == "-" ? -1 : 1;
        text = parts[1];
      }
    }
    const std::optional<int64_t> amount = ParseIntervalFields(text, to_);
    return amount ? sign * *amount : Fault("INVALID_INTERVAL_FORMAT", "is not a valid");
  }

  const Datum& value_;
  const Type& from_;
  const Type& to_;
  Context& context_;
  CastMode mode_;
};

Datum CastItems(const Datum& value, const Type& from, const Type& to, Context& context,
                CastMode mode) {
  const std::span<Datum> items = context.NewItems(value.Items().size());
  const auto cast = [&](const Datum& item, size_t child) {
    return Cast(item, from.Child(child), to.Child(child), context, mode);
  };
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = from == kMap ? context.Pair(cast(value[i][0], 0), cast(value[i][1], 1))
                            : cast(value[i], from == kStruct ? i : 0);
    if (from == kMap && items[i][0].IsNull()) return {};
  }
  return {std::span<const Datum>(items)};
}

std::string ItemsText(const Datum& value, const Type& type, const Zone& zone) {
  const auto text = [&](const Datum& item, size_t child) {
    return item.IsNull() ? "null" : ToText(item, type.Child(child), zone);
  };
  std::vector<std::string> parts;
  for (const Datum& item : value.Items()) {
    parts.push_back(type == kMap ? text(item[0], 0) + " -> " + text(item[1], 1)
                                 : text(item, type == kStruct ? parts.size() : 0));
  }
  return type == kArray ? "[" + Join(parts, ", ") + "]" : "{" + Join(parts, ", ") + "}";
}

}  // namespace

Datum Cast(const Datum& value, const Type& from, const Type& to, Context& context, CastMode mode) {
  if (value.IsNull() || (from.id == to.id && from == to)) return value;
  if (from == kVariant) return FromVariant(ReadVariant(value, context), to, context, mode);
  if (to == kVariant) return ToVariant(value, from, context);
  if (to == kString) {
    if (HasShortText(from)) {
      return context.Written(
          WriteShortText(value, from, context.SessionZone(), context.Room(kNumberBytes)));
    }
    if (from == kBinary && MakeValid(value.Text()) != value.Text()) {
      Refuse("strings of bytes that are not UTF-8. Use hex or base64");
    }
    return context.Keep(ToText(value, from, context.SessionZone()));
  }
  if (from.IsNested()) return CastItems(value, from, to, context, mode);
  return Conversion(value, from, to, context, mode).Run();
}

bool HasShortText(const Type& type) {
  return type.id <= kTime && type != kString && type != kBinary;
}

char* WriteShortText(const Datum& value, const Type& type, const Zone& zone, char* out) {
  static_assert(kTimeBytes <= kNumberBytes);
  switch (type.id) {
    case kBoolean:
      return WriteText(value.Bool() ? "true" : "false", out);
    case kDecimal:
      return WriteDecimal({value.Whole(), type.scale}, out);
    case kFloat:
    case kDouble:
      return WriteDouble(value.Real(), type == kFloat, out);
    case kDate:
      return WriteDate(value.Long(), out);
    case kTimestamp:
      return WriteTimestamp(zone.ToLocal(value.Long()), out);
    case kTimestampNtz:
      return WriteTimestamp(value.Long(), out);
    case kTime:
      return WriteTime(value.Long(), out);
    default:
      if (value.Long() < 0) *out++ = '-';
      return WriteDigits(Abs(value.Long()), 1, out);
  }
}

std::string ToText(const Datum& value, const Type& type, const Zone& zone) {
  if (HasShortText(type)) {
    std::array<char, kNumberBytes> text{};
    return {text.data(), WriteShortText(value, type, zone, text.data())};
  }
  if (type.IsNested()) return ItemsText(value, type, zone);
  if (type == kString) return std::string(value.Text());
  if (type == kBinary) return MakeValid(value.Text());
  if (type != kVariant) return IntervalText(value, type);
  Context memory({&zone});
  return VariantJson(ReadVariant(value, memory));
}

std::string LiteralText(const Datum& value, const Type& type, const Zone& zone) {
  if (value.IsNull()) return "NULL";
  if (type == kBinary) return "X'" + Hex(value.Text()) + "'";
  if (type == kDecimal) {
    Numeral number = Numeral::Of(Decimal{value.Whole(), type.scale});
    const int exponent = number.digits.empty() ? -type.scale : number.point - 1;
    number.point = 1;
    if (exponent < -6) return fmt::format("{}E{}", number.Plain(type.scale + exponent), exponent);
  }
  std::string text = ToText(value, type, zone);
  if (!type.IsDatetime() && type != kTime) return text;
  return fmt::format("{} '{}'", type == kTime ? "TIME" : type.Sql(), text);
}

}  // namespace lakelet::spark
