// Timestamps: patterns, zones, truncation and distances.

#include <algorithm>
#include <cmath>

#include "spark/compiled.h"
#include "spark/date_pattern.h"
#include "spark/functions/function.h"
#include "spark/functions/quick.h"
#include "spark/intervals.h"

namespace lakelet::spark {
namespace {

const Zone& ZoneFor(const Row& row, const Type& type) {
  return type == kTimestampNtz ? Zone::Utc() : row.SessionZone();
}

Datum Parsed(Row& row) {
  const Zone* zone = row.result == kTimestampNtz ? nullptr : &row.SessionZone();
  const Datum time =
      Compiled<DatePattern>(row.Text(1)).Parse(row.Text(0), zone, row.Surroundings().rules);
  if (!time.IsNull()) return time.Long();
  return Fault(row, "CANNOT_PARSE_TIMESTAMP",
               "'{}' does not match '{}'. Use try_to_timestamp to get NULL", row.Text(0),
               row.Text(1));
}

// Any pattern makes Spark take the microseconds of a time as they are, whichever kind it wants.
Term ToTime(Call& call) {
  const Type& from = call.TypeOf(0);
  const bool numeric = from.IsNumeric() && call.result == kTimestamp && call.Count() == 1;
  if (from.IsNested() || (from.IsNumeric() && !numeric && call.result == kTimestamp))
    call.Mismatch();
  if (!from.IsDatetime() && !numeric) call.Convert(0, kString);
  const CastMode mode = (call.Traits() & kTry) != 0 ? CastMode::kTry : CastMode::kStrict;
  if (call.Count() == 1) return CastTerm(call[0], call.result, call.context, mode);
  if (call.TypeOf(0) == kDate) call.Convert(0, kTimestamp);
  const Type type = call.result == kDate ? kTimestamp : call.result;
  const Term time = call.TypeOf(0) == kString
                        ? call.Run(type)
                        : Computed([](Row& row) { return row[0]; }, type, {call[0]});
  return CastTerm(time, call.result, call.context);
}

Term UnixTimestamp(Call& call) {
  if (call.TypeOf(0) != kString && call.TypeOf(0) != kVoid && !call.TypeOf(0).IsDatetime())
    call.Mismatch();
  const Term time = call.Apply("to_timestamp", call.arguments);
  return Computed([](Row& row) -> Datum { return row.Long(0) / kSecondMicros; }, kLong, {time});
}

template <int64_t unit>
Datum FromUnits(Row& row) {
  return MultiplyExact(row.Long(0), unit);
}

template <int64_t unit>
Datum ToUnits(Row& row) {
  return FloorDiv(row.Long(0), unit);
}

Datum FromSeconds(Row& row) {
  if (row.types[0].IsFloating()) {
    return std::isfinite(row.Real(0)) ? SaturatedLong(row.Real(0) * kSecondMicros) : Datum();
  }
  const std::optional<Int128> micros = Rescale(row.Exact(0), kMaxPrecision, 6);
  if (micros && FitsBits(*micros, 64) && Numeral::Of(row.Exact(0)).Scale() <= 6) return *micros;
  Fail("ARITHMETIC_OVERFLOW", "{} seconds are not a timestamp", DecimalText(row.Exact(0)));
}

// What a time is cut back to. It has no size if there is no such unit.
struct Period {
  explicit Period(std::string_view name) {
    constexpr auto kSizes = std::to_array<std::pair<std::string_view, Span>>({
        {"microsecond", {.micros = 1}},
        {"millisecond", {.micros = 1000}},
        {"second", {.micros = kSecondMicros}},
        {"minute", {.micros = kMinuteMicros}},
        {"hour", {.micros = kHourMicros}},
        {"day dd", {.micros = kDayMicros}},
        {"week", {.days = 7}},
        {"month mm mon", {.months = 1}},
        {"quarter", {.months = 3}},
        {"year yyyy yy", {.months = 12}},
    });
    for (const auto& [names, span] : kSizes) {
      if (HasWord(names, Lower(name))) size = span;
    }
    for (int64_t month = 0; month < 12 && size.months != 0; ++month)
      first_months[month + 1] = month - (month % size.months) + 1;
  }

  // NULL unless it is a week or longer.
  Datum FirstDay(int64_t days) const {
    if (size.months == 0) return size.days == 0 ? Datum() : days - Weekday(days);
    const Date date = DateOf(days);
    return DaysOf({date.year, first_months[date.month]});
  }

  Span size;
  std::array<int64_t, 13> first_months{};  // by month
};

auto TruncatedDate(const Row& row) {
  return [&period = Compiled<Period>(row.Text(1))](int64_t days, int64_t) {
    const Datum first = period.FirstDay(days);
    return first.IsNull() ? kNotShort : first.Long();
  };
}

Datum NoDate(Row& /*row*/) {
  return {};
}

Datum Truncated(Row& row) {
  const auto& period = Compiled<Period>(row.Text(0));
  const Zone& zone = row.SessionZone();
  const int64_t instant = row.Long(1);
  const int64_t local = zone.ToLocal(instant);
  if (period.size.micros != 0)
    return zone.ToInstant(local - FloorMod(local, period.size.micros), instant);
  const Datum day = period.FirstDay(FloorDiv(local, kDayMicros));
  return day.IsNull() ? day : zone.ToInstant(LocalTime(day.Long(), 0));
}

// A unit of timestampadd and timestampdiff.
struct NamedSpan : Span {
  explicit NamedSpan(std::string_view unit) : Span(Parse(unit)) {}

  static Span Parse(std::string_view unit) {
    if (SameWord(unit, "quarter")) return {.months = 3};
    const auto written = ParseSpan(fmt::format("1 {}", SameWord(unit, "dayofyear") ? "day" : unit));
    if (!written) Fail("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "'{}' is not a unit of time", unit);
    return written->span;
  }
};

// Whole units between two local times.
int64_t UnitsBetween(int64_t from, int64_t to, const Span& unit) {
  if (unit.months == 0)
    return static_cast<int64_t>((Int128{to} - from) / LocalTime(unit.days, unit.micros));
  const int64_t first = FloorDiv(from, kDayMicros);
  int64_t last = FloorDiv(to, kDayMicros);
  const int64_t time = FloorMod(to, kDayMicros) - FloorMod(from, kDayMicros);
  last += (last < first && time > 0) - (last > first && time < 0);
  const auto packed = [](const Date& date) {
    return (((date.year * 12) + date.month) * 32) + date.day;
  };
  return (packed(DateOf(last)) - packed(DateOf(first))) / 32 / unit.months;
}

Datum MonthsBetween(Row& row) {
  const Zone& zone = row.SessionZone();
  const Date a = DateOf(zone.DayOf(row.Long(0)));
  const Date b = DateOf(zone.DayOf(row.Long(1)));
  const auto months = static_cast<double>(((a.year - b.year) * 12) + a.month - b.month);
  if (a.day == b.day || (a.day == DaysInMonth(a) && b.day == DaysInMonth(b))) return months;
  const auto seconds = [&](int64_t instant, const Date& date) {
    return ((instant - zone.ToInstant(LocalTime(DaysOf(date), 0))) / kSecondMicros) +
           (date.day * 86'400);
  };
  const double exact =
      months +
      (static_cast<double>(seconds(row.Long(0), a) - seconds(row.Long(1), b)) / (31 * 86'400));
  return row[2].Bool() ? std::floor((exact * 1e8) + 0.5) / 1e8 : exact;
}

Datum InZone(Row& row, int64_t local, size_t zone_argument) {
  const Zone& zone = row.Count() > zone_argument ? row.ZoneNamed(row.Text(zone_argument))
                                                 : ZoneFor(row, row.result);
  return zone.ToInstant(local);
}

Datum MakeTimestamp(Row& row) {
  if (row.Count() > 6) row.ZoneNamed(row.Text(6));  // whose fault comes first
  const Date date{row.Long(0), row.Long(1), row.Long(2)};
  if (row.Long(5) > kMinuteMicros && row.Long(5) < kMinuteMicros + kSecondMicros) {
    Fail("INVALID_FRACTION_OF_SECOND", "The second 60 cannot have a fraction");
  }
  if (!IsValid(date) || row.Long(3) < 0 || row.Long(3) > 23 || row.Long(4) < 0 ||
      row.Long(4) > 59 || row.Long(5) < 0 || row.Long(5) > kMinuteMicros) {
    return Fault(row, "DATETIME_FIELD_OUT_OF_BOUNDS",
                 "A field is out of range. Use try_make_timestamp to get NULL");
  }
  return InZone(row,
                LocalTime(DaysOf(date), (row.Long(3) * kHourMicros) +
                                            (row.Long(4) * kMinuteMicros) + row.Long(5)),
                6);
}

Datum FromDateAndTime(Row& row) {
  return InZone(row, LocalTime(row.Long(0), row.Count() > 1 ? row.Long(1) : 0), 2);
}

Datum TimeBucket(Row& row) {
  const Zone& zone = ZoneFor(row, row.result);
  const Span size = Span::Of(row[0], row.types[0].id);
  const int64_t origin = row.Count() > 2 ? row.Long(2) : zone.ToInstant(0);
  if (row.Long(0) <= 0)
    Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The size of a bucket must be positive");
  const auto start = [&](int64_t count) { return AddSpan(origin, size.Times(count), zone); };
  int64_t count = UnitsBetween(origin, row.Long(1), size) + 1;
  while (start(count) > row.Long(1)) --count;
  return start(count);
}

int64_t Duration(std::string_view text) {
  const std::optional<WrittenSpan> written = ParseSpan(text);
  if (!written || written->span.months != 0)
    Fail("CANNOT_PARSE_INTERVAL", "'{}' is not a duration such as '10 minutes'", text);
  return LocalTime(written->span.days, written->span.micros);
}

// The windows that hold a time, from the arguments of `window`.
Datum Windows(Row& row) {
  const int64_t size = Duration(row.Text(1));
  const int64_t slide = row.Count() > 2 ? Duration(row.Text(2)) : size;
  const int64_t offset = row.Count() > 3 ? Duration(row.Text(3)) : 0;
  if (slide <= 0 || slide > size)
    Fail("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
         "A window must slide, and by no more than its length");
  CheckSize(size / slide, kMaxElements);
  Datums windows;
  for (int64_t start = row.Long(0) - FloorMod(row.Long(0) - offset, slide);
       start + size > row.Long(0); start -= slide) {
    windows.push_back(row.Pair(start, start + size));
  }
  return row.List(windows);
}

constexpr std::string_view kFields = "int, int, int, int, int, decimal(16,6), string? -> timestamp";

constexpr std::array kFunctions = {
    Composed("now current_timestamp getdate", "-> timestamp",
             [](Call&) { return Native("get_current_timestamp", kTimestamp, {}); }),
    Macro("localtimestamp", "-> timestamp_ntz", "CAST(now() AS timestamp_ntz)"),
    Composed("current_timezone", "-> string",
             [](Call& call) {
               return Constant(std::string_view(call.context.SessionZone().Name()), kString);
             }),
    Scalar("to_date try_to_date", "any, string? -> date", Parsed).Planned(ToTime),
    Scalar("to_timestamp to_timestamp_ltz try_to_timestamp", "any, string? -> timestamp", Parsed)
        .Planned(ToTime),
    Scalar("to_timestamp_ntz", "any, string? -> timestamp_ntz", Parsed).Planned(ToTime),
    Composed("unix_timestamp", "any=current_timestamp(), string='yyyy-MM-dd HH:mm:ss' -> bigint",
             UnixTimestamp)
        .With(kNoCasts),
    Composed("to_unix_timestamp", "any, string='yyyy-MM-dd HH:mm:ss' -> bigint", UnixTimestamp)
        .With(kNoCasts),
    Scalar("date_format", "timestamp, string -> string",
           [](Row& row) {
             return Compiled<DatePattern>(row.Text(1)).Format(row.Long(0), row.SessionZone(), row);
           }),
    Scalar("from_unixtime", "bigint, string='yyyy-MM-dd HH:mm:ss' -> string",
           [](Row& row) {
             return Compiled<DatePattern>(row.Text(1))
                 .Format(MultiplyExact(row.Long(0), kSecondMicros), row.SessionZone(), row);
           }),
    Scalar("timestamp_seconds", "numeric -> timestamp", FromSeconds).With(kNoCasts),
    Scalar("timestamp_millis", "integral -> timestamp", FromUnits<1000>),
    Scalar("timestamp_micros", "integral -> timestamp", FromUnits<1>),
    Scalar("unix_seconds", "timestamp -> bigint", ToUnits<kSecondMicros>).With(kNoCasts),
    Scalar("unix_millis", "timestamp -> bigint", ToUnits<1000>).With(kNoCasts),
    Scalar("unix_micros", "timestamp -> bigint", ToUnits<1>).With(kNoCasts),
    Scalar("trunc", "date, string -> date", Quick<TruncatedDate, NoDate>).With(kQuick),
    Batched("date_trunc", "string, timestamp -> timestamp", EachRow<Truncated>),
    Scalar("from_utc_timestamp", "timestamp, string -> timestamp",
           [](Row& row) -> Datum { return row.ZoneNamed(row.Text(1)).ToLocal(row.Long(0)); }),
    Scalar("to_utc_timestamp", "timestamp, string -> timestamp",
           [](Row& row) { return InZone(row, row.Long(0), 1); }),
    Macro("convert_timezone", "string, timestamp_ntz -> timestamp_ntz",
          "convert_timezone(current_timezone(), $1, $2)")
        .Shown("convert_timezone(current_timezone(), $*)"),
    Scalar("convert_timezone", "string, string, timestamp_ntz -> timestamp_ntz",
           [](Row& row) -> Datum {
             return row.ZoneNamed(row.Text(1))
                 .ToLocal(row.ZoneNamed(row.Text(0)).ToInstant(row.Long(2)));
           }),
    Scalar("timestampadd", "string, bigint, any",
           [](Row& row) -> Datum {
             const Span span = Compiled<NamedSpan>(row.Text(0)).Times(row.Long(1));
             if (!FitsBits(span.months, 32) || !FitsBits(span.days, 32))
               Fail("DATETIME_OVERFLOW", "The timestamp would be too far away");
             return AddSpan(row.Long(2), span.micros == 0 ? span : Span::Of(span.micros, kDayTime),
                            ZoneFor(row, row.result));
           })
        .Planned([](Call& call) {
          if (call.TypeOf(2).IsNumeric()) call.Mismatch();
          if (call.TypeOf(2) != kTimestampNtz) call.Convert(2, kTimestamp);
          return call.Run(call.TypeOf(2));
        }),
    Scalar("timestampdiff", "string, timestamp, timestamp -> bigint",
           [](Row& row) -> Datum {
             return UnitsBetween(row.SessionZone().ToLocal(row.Long(1)),
                                 row.SessionZone().ToLocal(row.Long(2)),
                                 Compiled<NamedSpan>(row.Text(0)));
           }),
    Scalar("months_between", "timestamp, timestamp, boolean=true -> double", MonthsBetween),
    Scalar("make_timestamp make_timestamp_ltz try_make_timestamp_ltz", kFields, MakeTimestamp),
    Scalar("try_make_timestamp", kFields, MakeTimestamp).Shown("$name($1, $2, $3, $4, $5, $6)"),
    Scalar("make_timestamp_ntz try_make_timestamp_ntz",
           "int, int, int, int, int, decimal(16,6) -> timestamp_ntz", MakeTimestamp),
    Scalar("make_timestamp try_make_timestamp", "date, time?, string? -> timestamp",
           FromDateAndTime)
        .With(kNoCasts),
    Scalar("make_timestamp_ltz try_make_timestamp_ltz", "date, time, string? -> timestamp",
           FromDateAndTime)
        .With(kNoCasts)
        .Shown("make_timestamp($*)"),
    Scalar("make_timestamp_ntz try_make_timestamp_ntz", "date, time -> timestamp_ntz",
           FromDateAndTime)
        .With(kNoCasts),
    Scalar("time_bucket", "any, T, T? -> T", TimeBucket)
        .Planned([](Call& call) {
          if (!call.TypeOf(0).IsInterval() ||
              (call.result != kTimestamp && call.result != kTimestampNtz))
            call.Mismatch();
          return call.Run(call.result);
        })
        .Shown("$name($1, $2, ${3:TIMESTAMP '1970-01-01 00:00:00'})"),
    Scalar("$windows",
           "timestamp, string, string?, string? -> array<struct<start:timestamp,end:timestamp>>",
           Windows),
    Macro("window_time", "struct -> timestamp", "$1.`end` - INTERVAL 1 MICROSECOND"),
};

}  // namespace

Family TimestampFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
