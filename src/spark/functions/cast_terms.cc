// Chooses what carries out a cast: a constant, DuckDB, or a kernel.

#include <array>

#include "spark/errors.h"
#include "spark/functions/quick.h"
#include "spark/text.h"
#include "spark/time_layout.h"

namespace lakelet::spark {
namespace {

// The mode is the second argument.
[[gnu::noinline]] Datum AnyCast(Row& row) {
  return Cast(row[0], row.types[0], row.result, row, static_cast<CastMode>(row.Long(1)));
}

// Each of these knows the usual values, and leaves the rest and all errors to AnyCast.

auto ExactToDecimal(const Row& row) {
  return [exponent = row.result.scale - row.types[0].scale, precision = row.result.precision](
             int64_t digits, int64_t) {
    return ShortQuotient(digits, 1, exponent, precision, Rounding::kHalfUp);
  };
}

auto ExactToInteger(const Row& row) {
  return [scale = row.types[0].scale, bits = row.result.Bits()](int64_t digits, int64_t) {
    const int64_t whole = ShortQuotient(digits, 1, -scale, kMaxPrecision, Rounding::kDown);
    return FitsBits(whole, bits) ? whole : kNotShort;
  };
}

auto RealToDecimal(const Row& row) {
  return [scale = row.result.scale, limit = Pow10(row.result.precision)](int64_t word, int64_t) {
    const int64_t digits = ShortRounded(RealOfWord(word), scale, Rounding::kHalfUp);
    return digits < limit && digits > -limit ? digits : kNotShort;
  };
}

auto RealToInteger(const Row& row) {
  return [bits = row.result.Bits()](int64_t word, int64_t) {
    const double real = RealOfWord(word);
    const int64_t whole = std::abs(real) < 0x1p62 ? static_cast<int64_t>(real) : kNotShort;
    return FitsBits(whole, bits) ? whole : kNotShort;
  };
}

Datum ToShortText(Row& row) {
  return row.Written(
      WriteShortText(row[0], row.types[0], row.SessionZone(), row.Room(kNumberBytes)));
}

Datum TextToInteger(Row& row) {
  int scale = 0;
  const int64_t digits = ParseShort(row.Text(0), scale);
  const bool fits = digits != kNotShort && scale == 0 && FitsBits(digits, row.result.Bits());
  return fits ? digits : AnyCast(row);
}

Datum TextToDecimal(Row& row) {
  int scale = 0;
  int64_t digits = ParseShort(row.Text(0), scale);
  digits =
      ShortQuotient(digits, 1, row.result.scale - scale, row.result.precision, Rounding::kHalfUp);
  return digits != kNotShort ? digits : AnyCast(row);
}

Datum TextToDouble(Row& row) {
  int scale = 0;
  const int64_t digits = ParseShort(row.Text(0), scale);
  if (digits == 0 || !FitsBits(digits, 54)) return AnyCast(row);  // a zero may have a sign
  return static_cast<double>(digits) / static_cast<double>(static_cast<int64_t>(Pow10(scale)));
}

Datum TextToTime(Row& row) {
  static const std::array kLayouts = {TimeLayout("yyyy-MM-dd"), TimeLayout("yyyy-MM-dd HH:mm:ss"),
                                      TimeLayout("yyyy-MM-ddTHH:mm:ss"),
                                      TimeLayout("yyyy-MM-dd HH:mm:ss.SSS"),
                                      TimeLayout("yyyy-MM-dd HH:mm:ss.SSSSSS")};
  for (const TimeLayout& layout : kLayouts) {
    const int64_t local = layout.Read(row.Text(0));
    if (local == TimeLayout::kNoMatch) continue;
    if (row.result == kDate) return FloorDiv(local, kDayMicros);
    return row.result == kTimestamp ? row.SessionZone().ToInstant(local) : local;
  }
  return AnyCast(row);
}

bool IsExact(const Type& type) {
  return type.IsIntegral() || type == kDecimal;
}

// From any number to an exact one.
Kernel QuickKernelFor(const Type& from, const Type& to) {
  if (to == kDecimal)
    return from.IsFloating() ? Quick<RealToDecimal, AnyCast> : Quick<ExactToDecimal, AnyCast>;
  return from.IsFloating() ? Quick<RealToInteger, AnyCast> : Quick<ExactToInteger, AnyCast>;
}

Kernel KernelFor(const Type& from, const Type& to) {
  if (to == kString && HasShortText(from)) return EachRow<ToShortText>;
  if (from != kString) return EachRow<AnyCast>;
  if (to == kDouble) return EachRow<TextToDouble>;
  if (to == kDecimal) return EachRow<TextToDecimal>;
  if (to.IsDatetime()) return EachRow<TextToTime>;
  return to.IsIntegral() ? EachRow<TextToInteger> : EachRow<AnyCast>;
}

// Whether DuckDB's cast cannot fail, and gives what Spark's does.
bool IsPlainWidening(const Type& from, const Type& to) {
  if (from == kVoid) return true;
  if (from.IsIntegral() && (to == kString || to == kDouble)) return true;
  if (from.IsIntegral() && to.IsIntegral()) return from.id < to.id;
  if (to == kDouble) return from == kFloat || (from == kDecimal && from.precision <= 15);
  const Type exact = AsDecimal(from);
  return exact == kDecimal && to == kDecimal && to.scale >= exact.scale &&
         to.precision - to.scale >= exact.precision - exact.scale;
}

// Spark reads a few words as times, though only in constants.
std::optional<Datum> SpecialTime(std::string_view text, const Type& to, Context& context) {
  const std::string word = Lower(Trimmed(text));
  if (!HasWord("epoch now today yesterday tomorrow", word)) return std::nullopt;
  if (word == "epoch") return 0;
  const int64_t now = NowMicros();
  if (word == "now") return Cast(now, kTimestamp, to, context);
  const int64_t day =
      context.SessionZone().DayOf(now) + (word == "tomorrow") - (word == "yesterday");
  return Cast(day, kDate, to, context);
}

}  // namespace

Term CastTerm(const Term& value, const Type& to, Context& context, CastMode mode) {
  const Type& from = value->type;
  if (from == to) return value;
  if (!CanCast(from, to)) {
    Fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "{} cannot be cast to {}", from.Sql(),
         to.Sql());
  }
  if (const std::optional<Datum>& known = value->value) {
    if (from == kString && to.IsDatetime()) {
      if (const auto time = SpecialTime(known->Text(), to, context)) return Constant(*time, to);
    }
    try {
      return Constant(Cast(*known, from, to, context, mode), to);
    } catch (const Error&) {
      // It is raised again if a row ever needs the value.
    }
  }
  if (IsPlainWidening(from, to)) return Native("cast", to, {value});
  if (from == kString && to == kBinary) return Native("encode", to, {value});
  const bool quick = from.IsNumeric() && IsExact(to);
  return Computed(quick ? QuickKernelFor(from, to) : KernelFor(from, to), to,
                  {value, Constant(static_cast<int>(mode), kInt)},
                  quick ? kQuick : unsigned{kBatch});
}

}  // namespace lakelet::spark
