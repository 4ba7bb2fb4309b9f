// Dates, the fields of times, and intervals.

#include <algorithm>
#include <cmath>

#include "spark/functions/function.h"
#include "spark/functions/quick.h"
#include "spark/intervals.h"

namespace lakelet::spark {
namespace {

// The day of its week that decides which year a week is in.
int64_t Thursday(int64_t days) {
  return days - Weekday(days) + 3;
}

Datum TooFar(Row& /*row*/) {
  Fail("ARITHMETIC_OVERFLOW", "A date is too far from today");
}

int64_t IfDate(int64_t days) {
  return std::abs(days) < INT32_MAX ? days : kNotShort;
}

template <int sign>
int64_t AddDays(int64_t days, int64_t more) {
  return IfDate(days + (sign * more));
}

int64_t DaysBetween(int64_t last, int64_t first) {
  return static_cast<int32_t>(last - first);
}

int64_t MonthsLater(int64_t days, int64_t months) {
  return IfDate(AddMonths(days, months));
}

int64_t LastDay(int64_t days, int64_t /*unused*/) {
  const Date date = DateOf(days);
  return days + DaysInMonth(date) - date.day;
}

// In weeks that start `early` days before Monday, with the day that has the number `first`.
template <int early, int first>
int64_t DayOfWeek(int64_t days, int64_t /*unused*/) {
  return Weekday(days + early) + first;
}

int64_t FromDays(int64_t days, int64_t /*unused*/) {
  return IfDate(days);
}

template <auto compute>
auto Always(const Row& /*row*/) {
  return [](int64_t first, int64_t second) { return compute(first, second); };
}

template <auto compute>
constexpr Function OfDays(std::string_view names, std::string_view signature) {
  return Scalar(names, signature, Quick<Always<compute>, TooFar>).With(kQuick);
}

Term OfSmallInteger(Call& call) {
  if (call.TypeOf(1).id > kInt && call.TypeOf(1) != kString) call.Mismatch();
  if (call.TypeOf(1) == kBoolean) call.Mismatch();
  call.Convert(1, kInt);
  return call.Run(kDate);
}

Datum NextDay(Row& row) {
  for (int64_t weekday = 0; weekday < 7; ++weekday) {
    for (const size_t letters : {2, 3, 9}) {
      if (SameWord(row.Text(1), WeekdayName(weekday).substr(0, letters))) {
        return row.Long(0) + 1 + FloorMod(weekday - 1 - Weekday(row.Long(0)), 7);
      }
    }
  }
  Fail("ILLEGAL_DAY_OF_WEEK", "'{}' is not a day of the week", row.Text(1));
}

Datum MakeDate(Row& row) {
  const Date date{row.Long(0), row.Long(1), row.Long(2)};
  if (IsValid(date)) return DaysOf(date);
  Fail("DATETIME_FIELD_OUT_OF_BOUNDS", "There is no date {}-{}-{}", date.year, date.month,
       date.day);
}

// A field counts in `size` up to `whole`, both in microseconds.
template <int64_t whole, int64_t size>
Datum ClockField(Row& row) {
  const int64_t local =
      row.types[0] == kTimestamp ? row.SessionZone().ToLocal(row.Long(0)) : row.Long(0);
  return FloorMod(local, whole) / size;
}

// Seconds keep their fraction if the result is a decimal.
Kernel ClockKernel(Unit unit, const Type& type) {
  if (unit == kHour) return EachRow<ClockField<kDayMicros, kHourMicros>>;
  if (unit == kMinute) return EachRow<ClockField<kHourMicros, kMinuteMicros>>;
  return type == kDecimal ? EachRow<ClockField<kMinuteMicros, 1>>
                          : EachRow<ClockField<kMinuteMicros, kSecondMicros>>;
}

Term OfClock(const Call& call, Term time, Unit unit, const Type& type) {
  if (time->type == kTime) Fail("UNSUPPORTED_TIME_TYPE", "`{}` does not take a TIME", call.name);
  if (!time->type.IsDatetime() && time->type != kString && time->type != kVoid) call.Mismatch();
  if (time->type != kTimestampNtz) time = CastTerm(time, kTimestamp, call.context);
  return Computed(ClockKernel(unit, type), type, {time}, kBatch);
}

template <Unit unit>
Term Clock(Call& call) {
  return OfClock(call, call[0], unit, kInt);
}

Datum IntervalField(Row& row) {
  const auto unit = static_cast<int>(row.Long(1));
  const Span span = Span::Of(row[0], row.types[0].id);
  if (unit <= kDay)
    return unit == kDay ? span.days : unit == kYear ? span.months / 12 : span.months % 12;
  return (span.micros % UnitSize(unit - 1)) / (unit == kSecond ? 1 : UnitSize(unit));
}

Term Extract(Call& call) {
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"year y years yr yrs", "month mon mons months", "day d days", "hour h hours hr hrs",
       "minute m min mins minutes", "second s sec seconds secs"});
  constexpr auto kOthers = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"quarter qtr", "quarter"},
       {"week w weeks", "weekofyear"},
       {"yearofweek", "$yearofweek"},
       {"dayofweek dow", "dayofweek"},
       {"dayofweek_iso dow_iso", "$dayofweek_iso"},
       {"doy", "dayofyear"}});
  if (!call.Was(0, kString) && !call.Was(0, kVoid))
    Fail("NON_FOLDABLE_ARGUMENT", "The field of `{}` must be a constant string", call.name);
  if (call.Fixed(0).IsNull()) return Constant({}, kDouble);
  const std::string field = Lower(call.Fixed(0).Text());
  const Type& type = call.TypeOf(1);
  const bool interval = type.IsInterval() || type == kCalendar;
  const auto unit = static_cast<Unit>(
      std::ranges::find_if(kUnits, [&](auto names) { return HasWord(names, field); }) -
      kUnits.begin());
  const Type seconds = Type::Decimal(8, 6);
  if (unit <= kSecond && !interval) {
    return unit <= kDay ? call.Apply(UnitName(unit), {call[1]})
                        : OfClock(call, call[1], unit, unit == kSecond ? seconds : kInt);
  }
  if (unit <= kSecond &&
      (type == kCalendar || (unit >= type.first_unit && unit <= type.last_unit))) {
    const Type whole = unit == kYear || unit == kDay ? kInt : kByte;
    return Computed(IntervalField, unit == kSecond ? seconds : whole,
                    {call[1], Constant(int{unit}, kInt)});
  }
  for (const auto& [names, function] : kOthers) {
    if (!interval && HasWord(names, field)) return call.Apply(function, {call[1]});
  }
  Fail("INVALID_EXTRACT_FIELD", "{} has no field '{}'", type.Sql(), field);
}

// Hours, minutes and seconds, from this argument on.
Int128 ClockMicros(const Row& row, size_t first) {
  return (row[first].Whole() * kHourMicros) + (row[first + 1].Whole() * kMinuteMicros) +
         row[first + 2].Whole();
}

Datum CheckedInterval(Int128 amount, const Type& type) {
  if (!FitsBits(amount, type.Bits()))
    Fail("INTERVAL_ARITHMETIC_OVERFLOW", "The interval would be too long");
  return amount;
}

Datum MakeInterval(Row& row) {
  const Int128 micros = ClockMicros(row, 4);
  if (!FitsBits(micros, 64)) Fail("ARITHMETIC_OVERFLOW", "The interval would be too long");
  return Span{(row.Long(0) * 12) + row.Long(1), (row.Long(2) * 7) + row.Long(3),
              static_cast<int64_t>(micros)}
      .Packed();
}

Term DuckDbField(Call& call) {
  return Native(call.name, kInt, call.arguments);
}

constexpr std::array kFunctions = {
    Composed("year quarter month day dayofmonth dayofyear weekofyear", "date -> int", DuckDbField),
    OfDays<DayOfWeek<1, 1>>("dayofweek", "date -> int"),
    OfDays<DayOfWeek<0, 0>>("weekday", "date -> int"),
    OfDays<DayOfWeek<0, 1>>("$dayofweek_iso", "date -> int"),
    Scalar("$yearofweek", "date -> int",
           [](Row& row) -> Datum { return DateOf(Thursday(row.Long(0))).year; }),
    Scalar("dayname", "date -> string",
           [](Row& row) -> Datum { return WeekdayName(Weekday(row.Long(0))).substr(0, 3); }),
    Scalar("monthname", "date -> string",
           [](Row& row) -> Datum { return MonthName(DateOf(row.Long(0)).month).substr(0, 3); }),
    Composed("hour", "any -> int", Clock<kHour>),
    Composed("minute", "any -> int", Clock<kMinute>),
    Composed("second", "any -> int", Clock<kSecond>),
    Composed("extract datepart", "string, any", Extract).Shown("$name($1 FROM $2)"),
    Composed("date_part", "string, any", Extract),
    OfDays<AddDays<1>>("date_add dateadd", "date, any -> date")
        .Planned(OfSmallInteger)
        .Shown("date_add($*)"),
    OfDays<AddDays<-1>>("date_sub", "date, any -> date").Planned(OfSmallInteger),
    OfDays<DaysBetween>("datediff date_diff", "date, date -> int"),
    OfDays<MonthsLater>("add_months", "date, int -> date"),
    OfDays<LastDay>("last_day", "date -> date"),
    Scalar("next_day", "date, string -> date", NextDay),
    Batched("make_date", "int, int, int -> date", EachRow<MakeDate>),
    Scalar("unix_date", "date -> int", [](Row& row) { return row[0]; }).With(kNoCasts),
    OfDays<FromDays>("date_from_unix_date", "int -> date"),
    Macro("current_date curdate", "-> date", "date(now())").Shown("current_date()"),
    Scalar(
        "make_ym_interval", "int=0, int=0 -> interval year to month",
        [](Row& row) { return CheckedInterval((row[0].Whole() * 12) + row.Long(1), row.result); }),
    Scalar(
        "make_dt_interval", "int=0, int=0, int=0, decimal(18,6)=0.000000 -> interval day to second",
        [](Row& row) {
          return CheckedInterval((row[0].Whole() * kDayMicros) + ClockMicros(row, 1), row.result);
        }),
    Scalar("make_interval try_make_interval",
           "int=0, int=0, int=0, int=0, int=0, int=0, decimal(18,6)=0.000000 -> interval",
           MakeInterval),
};

}  // namespace

Family DateFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
