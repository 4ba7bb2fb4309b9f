// + - * / % and div, on numbers, times and intervals, and the operators on bits.

#include <cmath>

#include "spark/functions/function.h"
#include "spark/functions/quick.h"
#include "spark/intervals.h"

namespace lakelet::spark {
namespace {

// The kernels take the operator as a third argument. 'd' is div, and 'p' is pmod.
char OperatorOf(const Row& row) {
  return static_cast<char>(row.Long(2));
}

template <Kernel kernel>
Term Calculated(const Call& call, const Type& type, char operation) {
  return Computed(EachRow<kernel>, type, {call[0], call[1], Constant(operation, kInt)},
                  call.Traits() | kBatch);
}

bool Divides(char operation) {
  return operation != '+' && operation != '-' && operation != '*';
}

[[gnu::noinline]] Datum ByZero(const Row& row) {
  const bool quotient = OperatorOf(row) == '/' || OperatorOf(row) == 'd';
  return Fault(row, quotient ? "DIVIDE_BY_ZERO" : "REMAINDER_BY_ZERO",
               "Division by zero. Use {} to get NULL", quotient ? "try_divide" : "try_mod");
}

[[gnu::noinline]] Datum Overflow(const Row& row, Int128 value, const Type& type) {
  const char* error_class = type.Bits() < 32 ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW";
  return Fault(row, type.IsInterval() ? "INTERVAL_ARITHMETIC_OVERFLOW" : error_class,
               "{} does not fit {}. Use a wider type, or try_add and its like to get NULL", value,
               type.Sql());
}

Datum Fitted(const Row& row, Int128 value, const Type& type) {
  return FitsBits(value, type.Bits()) ? value : Overflow(row, value, type);
}

Datum OfIntegers(Row& row) {
  const Int128 a = row.Long(0);
  const Int128 b = row.Long(1);
  if (b == 0 && Divides(OperatorOf(row))) return ByZero(row);
  switch (OperatorOf(row)) {
    case '+':
      return Fitted(row, a + b, row.result);
    case '-':
      return Fitted(row, a - b, row.result);
    case '*':
      return Fitted(row, a * b, row.result);
    case 'd':
      return Fitted(row, b == -1 ? -a : row.Long(0) / row.Long(1), row.result);
    default:
      const int64_t rest = b == -1 ? 0 : row.Long(0) % row.Long(1);
      if (OperatorOf(row) != 'p' || rest >= 0) return rest;
      // Java's sum wraps around.
      const int spare = 128 - std::max(row.result.Bits(), 32);
      return ((rest + b) << spare >> spare) % b;
  }
}

Datum OfReals(Row& row) {
  const double a = row.Real(0);
  const double b = row.Real(1);
  const auto narrowed = [&](double value) {
    return row.result == kFloat ? static_cast<float>(value) : value;
  };
  if (b == 0 && Divides(OperatorOf(row))) return ByZero(row);
  if (OperatorOf(row) == '/') return a / b;
  const double rest = std::fmod(a, b);
  return OperatorOf(row) == 'p' && rest < 0 ? std::fmod(narrowed(rest + b), b) : rest;
}

[[gnu::noinline]] Datum OfDecimals(Row& row) {
  const char operation = OperatorOf(row);
  if (row[1].Whole() == 0 && Divides(operation)) return ByZero(row);
  const int precision = operation == 'd' ? kMaxPrecision : row.result.precision;
  const int scale = row.result.scale;
  std::optional<Int128> result =
      Calculate(operation == 'p' ? '%' : operation, row.Exact(0), row.Exact(1), precision, scale);
  if (operation == 'p' && result < 0 && row[1].Whole() > 0) {
    result = Calculate('+', {*result, scale}, row.Exact(1), precision, scale);
  }
  if (!result) {
    Fail("NUMERIC_VALUE_OUT_OF_RANGE", "The result for {} and {} does not fit {}",
         DecimalText(row.Exact(0)), DecimalText(row.Exact(1)), row.result.Sql());
  }
  return operation == 'd' ? Fitted(row, *result, kLong) : *result;
}

auto ShortDivision(const Row& row) {
  return [exponent = row.result.scale - row.types[0].scale + row.types[1].scale,
          precision = row.result.precision](int64_t left, int64_t right) {
    return right == 0 ? kNotShort
                      : ShortQuotient(left, right, exponent, precision, Rounding::kHalfUp);
  };
}

// It is smaller than either side, and so fits.
auto ShortRemainder(const Row& row) {
  const auto factor = [&](size_t side) {  // 0 if there is none
    const int exponent = row.result.scale - row.types[side].scale;
    return exponent < 0 || exponent > kShortDigits ? 0 : static_cast<int64_t>(Pow10(exponent));
  };
  return [first = factor(0), second = factor(1)](int64_t left, int64_t right) {
    const bool fits = first != 0 && !__builtin_mul_overflow(left, first, &left) &&
                      !__builtin_mul_overflow(right, second, &right);
    return fits && right > 0 ? left % right : kNotShort;
  };
}

// A literal counts with the digits that it has, and any other integer with all that it could have.
Type DecimalFor(const Term& number) {
  if (!number->is_literal || !number->type.IsIntegral() || number->type == kByte)
    return AsDecimal(number->type);
  return Type::Decimal(Numeral::Of(Decimal{number->value->Whole(), 0}).point, 0);
}

Term DecimalArithmetic(Call& call, char operation) {
  for (size_t i = 0; i < 2; ++i)
    call.Convert(i, DecimalFor(call[call.TypeOf(i) == kVoid ? 1 - i : i]));
  const Type a = call.TypeOf(0);
  const Type b = call.TypeOf(1);
  int scale = std::max(a.scale, b.scale);
  int whole = std::min(a.precision - a.scale, b.precision - b.scale);
  if (operation == '+' || operation == '-') {
    whole = std::max(a.precision - a.scale, b.precision - b.scale) + 1;
  } else if (operation == '*') {
    scale = a.scale + b.scale;
    whole = a.precision + b.precision + 1 - scale;
  } else if (operation == '/') {
    scale = std::max(6, a.scale + b.precision + 1);
    whole = a.precision - a.scale + b.scale;
  }
  const Type type = operation == 'd' ? kLong : AdjustedDecimal(whole + scale, scale);
  if ((call.Traits() & kTry) == 0) {
    if (operation == '*' && type.scale == scale)
      return Native("decimal_product", type, call.arguments);
    // DuckDB does not widen past 18 digits by itself.
    if ((operation == '+' || operation == '-') && whole + scale <= kMaxPrecision) {
      for (size_t i = 0; i < 2 && type.precision > 18; ++i) call.Convert(i, type);
      return Native(operation == '+' ? "+" : "-", type, call.arguments);
    }
  }
  if (operation != '/' && operation != '%') return Calculated<OfDecimals>(call, type, operation);
  return Computed(
      operation == '/' ? Quick<ShortDivision, OfDecimals> : Quick<ShortRemainder, OfDecimals>, type,
      {call[0], call[1], Constant(operation, kInt)}, call.Traits() | kQuick);
}

Term NumberArithmetic(Call& call, char operation) {
  std::optional<Type> type = CommonType(call.TypeOf(0), call.TypeOf(1));
  if (type == kVoid) type = operation == 'd' ? kLong : kDouble;
  if (operation == '/' && call.TypeOf(0) == kVoid && type == kDecimal) type = kDouble;
  if (!type || !type->IsNumeric() || (operation == 'd' && type->IsFloating())) call.Mismatch();
  if (*type == kDecimal) return DecimalArithmetic(call, operation);
  for (size_t i = 0; i < 2; ++i) {
    if (call.TypeOf(i) == kString) {
      call.arguments[i] =
          CastTerm(call[i], *type, call.context,
                   (call.Traits() & kTry) != 0 ? CastMode::kTry : CastMode::kStrict);
    }
    call.Convert(i, operation == '/' ? kDouble : operation == 'd' ? kLong : *type);
  }
  type = call.TypeOf(0);
  const bool checked = type->IsIntegral() && ((call.Traits() & kTry) != 0 || type->Bits() < 32);
  const Datum divisor = call[1]->value.value_or(Datum());
  const bool safe = operation == '/' ? divisor.Real() != 0
                                     : operation == '%' && type->IsIntegral() && divisor.Long() > 0;
  if (Divides(operation) ? safe : !checked) {
    constexpr std::string_view kNames = "+-*/%";
    return Native(kNames.substr(kNames.find(operation), 1), *type, call.arguments);
  }
  return type->IsIntegral() ? Calculated<OfIntegers>(call, *type, operation)
                            : Calculated<OfReals>(call, *type, operation);
}

Datum ShiftedTime(Row& row) {
  const Span span = Span::Of(row[1], row.types[1].id).Times(OperatorOf(row) == '-' ? -1 : 1);
  if (row.result != kDate) {
    return AddSpan(row.Long(0), span, row.result == kTimestamp ? row.SessionZone() : Zone::Utc());
  }
  if (span.micros % kDayMicros != 0) {
    Fail("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", "Only whole days can be added to a date");
  }
  return Fitted(row, AddMonths(row.Long(0), span.months) + span.days + (span.micros / kDayMicros),
                kDate);
}

Datum TimeDifference(Row& row) {
  if (row.types[0] == kDate) return MultiplyExact(row.Long(0) - row.Long(1), kDayMicros);
  const Zone& zone = row.types[0] == kTimestamp ? row.SessionZone() : Zone::Utc();
  return Fitted(row, Int128{zone.ToLocal(row.Long(0))} - zone.ToLocal(row.Long(1)), kLong);
}

Datum SpanSum(Row& row) {
  const Span a = Span::Of(row[0], kCalendar);
  const Span b = Span::Of(row[1], kCalendar).Times(OperatorOf(row) == '-' ? -1 : 1);
  return Span{a.months + b.months, a.days + b.days, AddExact(a.micros, b.micros)}.Packed();
}

bool IsSpan(const Type& type) {
  return type.IsInterval() || type == kCalendar;
}

Term TimeArithmetic(Call& call, char operation) {
  const auto rank = [&](size_t i) {
    return call.TypeOf(i).IsDatetime() ? 2 : !IsSpan(call.TypeOf(i));
  };
  if (operation == '+' && rank(1) > rank(0)) std::swap(call.arguments[0], call.arguments[1]);
  if (operation == '+' && call.TypeOf(1) == kVoid && call.TypeOf(0).IsDatetime())
    call.Convert(1, kDayTime);
  const Type left = call.TypeOf(0);
  const Type right = call.TypeOf(1);
  if (IsSpan(left) || (left == kVoid && right.IsInterval())) {
    const Type type = call.Unify();
    return type == kCalendar ? Calculated<SpanSum>(call, type, operation)
                             : Calculated<OfIntegers>(call, type, operation);
  }
  if (IsSpan(right)) {
    if (!left.IsDatetime() && (left != kString || right == kYearMonth)) call.Mismatch();
    if (left == kString || (left == kDate && right == kDayTime && right.last_unit != kDay)) {
      call.Convert(0, kTimestamp);
    }
    const Term shifted = Calculated<ShiftedTime>(call, call.TypeOf(0), operation);
    return left == kString ? CastTerm(shifted, kString, call.context) : shifted;
  }
  if (left == kDate && (right.IsNumeric() || (right == kString && call.name == "+"))) {
    return call.Apply(operation == '+' ? "date_add" : "date_sub", call.arguments);
  }
  if (operation == '+') call.Mismatch();
  const Type type = call.Unify();
  return Calculated<TimeDifference>(call, Type::Interval(kDay, type == kDate ? kDay : kSecond),
                                    '-');
}

Datum ScaledInterval(Row& row) {
  const bool divides = OperatorOf(row) == '/';
  const bool real = row.types[1].IsFloating();
  if (divides && (real ? row.Real(1) == 0 : row[1].Whole() == 0)) {
    Fail("INTERVAL_DIVIDED_BY_ZERO", "Division by zero. Use try_divide to get NULL");
  }
  std::optional<Int128> result;
  if (real) {
    const auto amount = static_cast<double>(row.Long(0));
    const double scaled = std::round(divides ? amount / row.Real(1) : amount * row.Real(1));
    if (std::abs(scaled) < 0x1p63) result = static_cast<int64_t>(scaled);
  } else {
    result = Calculate(OperatorOf(row), {row.Long(0), 0}, row.Exact(1), kMaxPrecision, 0);
  }
  if (result && FitsBits(*result, row.result.Bits())) return *result;
  Fail("ARITHMETIC_OVERFLOW", "The interval would be too long");
}

Term IntervalScaling(Call& call, char operation) {
  if (operation == 'd') {
    call.Unify();
    return Computed(
        [](Row& row) -> Datum {
          if (row.Long(1) == 0) Fail("INTERVAL_DIVIDED_BY_ZERO", "Division by zero");
          return Fitted(row, Int128{row.Long(0)} / row.Long(1), kLong);
        },
        kLong, call.arguments);
  }
  if (operation == '*' && IsSpan(call.TypeOf(1))) std::swap(call.arguments[0], call.arguments[1]);
  if (call.TypeOf(0) == kCalendar) Refuse("multiplying or dividing the result of make_interval");
  if (call.TypeOf(1) == kString || call.TypeOf(1) == kVoid) call.Convert(1, kDouble);
  if (!call.TypeOf(1).IsNumeric() || (operation != '*' && operation != '/')) call.Mismatch();
  return Calculated<ScaledInterval>(call, call.TypeOf(0).id, operation);
}

template <char operation>
Term Arithmetic(Call& call) {
  const bool spans = IsSpan(call.TypeOf(0)) || IsSpan(call.TypeOf(1));
  if (operation != '+' && operation != '-') {
    return spans ? IntervalScaling(call, operation) : NumberArithmetic(call, operation);
  }
  const bool times = spans || call.TypeOf(0).IsDatetime() || call.TypeOf(1).IsDatetime();
  return times ? TimeArithmetic(call, operation) : NumberArithmetic(call, operation);
}

Datum Negated(Row& row) {
  if (row.result.IsFloating()) return -row.Real(0);
  if (row.result == kDecimal) {  // Spark keeps 34 digits here
    if (Abs(row[0].Whole()) < Pow10(34)) return -row[0].Whole();
    const Numeral number = Numeral::Of(Decimal{-row[0].Whole(), 0});
    if (const auto digits = number.Rounded(34 - number.point, Rounding::kHalfEven)
                                .ToDecimal(row.result.precision, 0))
      return *digits;
    Fail("NUMERIC_VALUE_OUT_OF_RANGE", "The negative of {} does not fit",
         DecimalText(row.Exact(0)));
  }
  if (row.result == kCalendar) return Span::Of(row[0], kCalendar).Times(-1).Packed();
  if (FitsBits(-row[0].Whole(), row.result.Bits())) return -row[0].Whole();
  Fail("ARITHMETIC_OVERFLOW", "{} does not fit {}", -row[0].Whole(), row.result.Sql());
}

Datum Absolute(Row& row) {
  if (row.result.IsFloating()) return std::abs(row.Real(0));
  if (row.result != kCalendar && FitsBits(row[0].Whole(), row.result.Bits() - 1))
    return std::abs(row.Long(0));
  return row[0].Whole() < 0 ? Negated(row) : row[0];
}

Term Signed(Call& call) {
  if (call.TypeOf(0) == kString || call.TypeOf(0) == kVoid) call.Convert(0, kDouble);
  if (!call.TypeOf(0).IsNumeric() && !IsSpan(call.TypeOf(0))) call.Mismatch();
  return call.function.kernel != nullptr ? call.Run(call.TypeOf(0)) : call[0];
}

Term OfBits(Call& call) {
  if (call.Unify() == kVoid) return Constant({}, kInt);
  if (!call.TypeOf(0).IsIntegral()) call.Mismatch();
  return call.Run(call.TypeOf(0));
}

// The distance counts modulo the width, as in Java.
template <char direction>
Datum Shifted(Row& row) {
  const int bits = row.result.Bits();
  const int64_t distance = row.Long(1) & (bits - 1);
  if (direction == '>') return row.Long(0) >> distance;
  const uint64_t value =
      bits == 32 ? static_cast<uint32_t>(row.Long(0)) : static_cast<uint64_t>(row.Long(0));
  const uint64_t moved = direction == '<' ? value << distance : value >> distance;
  return bits == 32 ? static_cast<int32_t>(moved) : static_cast<int64_t>(moved);
}

Term IntOrLong(Call& call) {
  if (!call.TypeOf(0).IsNumeric() && call.TypeOf(0) != kString && call.TypeOf(0) != kVoid)
    call.Mismatch();
  if (call.TypeOf(0) != kLong) call.Convert(0, kInt);
  return call.Run(call.TypeOf(0));
}

constexpr Function Shift(std::string_view names, Kernel kernel) {
  return Scalar(names, "any, int", kernel).Planned(IntOrLong);
}

constexpr std::array kFunctions = {
    Composed("+", "any, any", Arithmetic<'+'>).Shown(kInfix),
    Composed("-", "any, any", Arithmetic<'-'>).Shown(kInfix),
    Composed("*", "any, any", Arithmetic<'*'>).Shown(kInfix),
    Composed("/", "any, any", Arithmetic<'/'>).Shown(kInfix),
    Composed("%", "any, any", Arithmetic<'%'>).Shown(kInfix),
    Composed("div", "any, any", Arithmetic<'d'>).Shown(kInfix),
    Composed("try_add", "any, any", Arithmetic<'+'>),
    Composed("try_subtract", "any, any", Arithmetic<'-'>),
    Composed("try_multiply", "any, any", Arithmetic<'*'>),
    Composed("try_divide", "any, any", Arithmetic<'/'>),
    Composed("mod try_mod", "any, any", Arithmetic<'%'>),
    Composed("pmod", "any, any", Arithmetic<'p'>),
    Batched("$minus", "any", EachRow<Negated>).Planned(Signed).Shown("(- $1)"),
    Batched("negative", "any", EachRow<Negated>).Planned(Signed),
    Composed("positive", "any", Signed).Shown("(+ $1)"),
    Batched("abs", "any", EachRow<Absolute>).Planned(Signed),
    Scalar("&", "any, any", [](Row& row) -> Datum { return row.Long(0) & row.Long(1); })
        .Planned(OfBits)
        .Shown(kInfix),
    Scalar("|", "any, any", [](Row& row) -> Datum { return row.Long(0) | row.Long(1); })
        .Planned(OfBits)
        .Shown(kInfix),
    Scalar("^", "any, any", [](Row& row) -> Datum { return row.Long(0) ^ row.Long(1); })
        .Planned(OfBits)
        .Shown(kInfix),
    Scalar("~", "integral -> $1", [](Row& row) -> Datum { return ~row.Long(0); }).Shown("~$1"),
    Shift("<<", Shifted<'<'>).Shown(kInfix),
    Shift(">>", Shifted<'>'>).Shown(kInfix),
    Shift(">>>", Shifted<'u'>).Shown(kInfix),
    Shift("shiftleft", Shifted<'<'>),
    Shift("shiftright", Shifted<'>'>),
    Shift("shiftrightunsigned", Shifted<'u'>),
    Scalar("bit_count", "integral -> int",
           [](Row& row) -> Datum { return std::popcount(static_cast<uint64_t>(row.Long(0))); }),
    Composed("bit_count", "boolean -> int",
             [](Call& call) { return CastTerm(call[0], kInt, call.context); }),
    Scalar("bit_get getbit", "integral, int -> tinyint",
           [](Row& row) -> Datum {
             if (row.Long(1) < 0 || row.Long(1) >= row.types[0].Bits()) {
               Fail("INVALID_PARAMETER_VALUE", "{} has no bit {}", row.types[0].Sql(), row.Long(1));
             }
             return (row.Long(0) >> row.Long(1)) & 1;
           }),
};

}  // namespace

Family ArithmeticFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
