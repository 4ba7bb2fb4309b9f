// Chooses what carries out a cast: a constant, DuckDB, or a kernel.

#include <array>

#include "spark/digit_layout.h"
#include "spark/errors.h"
#include "spark/functions/term.h"
#include "spark/short_numbers.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// The mode is the second argument.
Datum AnyCast(Row& row) {
  return Cast(row[0], row.types[0], row.result, row, static_cast<CastMode>(row.Long(1)));
}

// Each of these knows the usual values, and leaves the rest and all errors to AnyCast.

int64_t Fitting(Decimal number, const Type& to) {
  if (to == kDecimal) {
    return ShortQuotient(number.digits, 1, to.scale - number.scale, to.precision,
                         Rounding::kHalfUp);
  }
  const int64_t whole =
      ShortQuotient(number.digits, 1, -number.scale, kMaxPrecision, Rounding::kDown);
  return FitsBits(whole, to.Bits()) ? whole : kNotShort;
}

Datum FromExact(Row& row) {
  const int64_t digits = Fitting(row.Exact(0), row.result);
  return digits != kNotShort ? digits : AnyCast(row);
}

Datum RealToDecimal(Row& row) {
  const int64_t digits = ShortRounded(row.Real(0), row.result.scale, Rounding::kHalfUp);
  const bool fits = digits != kNotShort && std::abs(digits) < Pow10(row.result.precision);
  return fits ? digits : AnyCast(row);
}

Datum RealToInteger(Row& row) {
  const bool fits = std::abs(row.Real(0)) < 0x1p62 &&
                    FitsBits(static_cast<int64_t>(row.Real(0)), row.result.Bits());
  return fits ? static_cast<int64_t>(row.Real(0)) : AnyCast(row);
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
  if (digits != kNotShort) digits = Fitting({digits, scale}, row.result);
  return digits != kNotShort ? digits : AnyCast(row);
}

Datum TextToDouble(Row& row) {
  int scale = 0;
  const int64_t digits = ParseShort(row.Text(0), scale);
  if (digits == 0 || !FitsBits(digits, 54)) return AnyCast(row);  // a zero may have a sign
  return static_cast<double>(digits) / static_cast<double>(static_cast<int64_t>(Pow10(scale)));
}

Datum TextToTime(Row& row) {
  static const std::array kLayouts = {DigitLayout("yyyy-MM-dd"), DigitLayout("yyyy-MM-dd HH:mm:ss"),
                                      DigitLayout("yyyy-MM-ddTHH:mm:ss"),
                                      DigitLayout("yyyy-MM-dd HH:mm:ss.SSS"),
                                      DigitLayout("yyyy-MM-dd HH:mm:ss.SSSSSS")};
  for (const DigitLayout& layout : kLayouts) {
    const int64_t local = layout.Read(row.Text(0));
    if (local == DigitLayout::kNoMatch) continue;
    if (row.result == kDate) return FloorDiv(local, kDayMicros);
    return row.result == kTimestamp ? row.SessionZone().ToInstant(local) : local;
  }
  return AnyCast(row);
}

Kernel KernelFor(const Type& from, const Type& to) {
  const auto is_exact = [](const Type& type) { return type.IsIntegral() || type == kDecimal; };
  if (from == kString && to == kDouble) return EachRow<TextToDouble>;
  if (from == kString && to.IsDatetime()) return EachRow<TextToTime>;
  if (!is_exact(to)) return EachRow<AnyCast>;
  if (from == kString) return to == kDecimal ? EachRow<TextToDecimal> : EachRow<TextToInteger>;
  if (from.IsFloating()) return to == kDecimal ? EachRow<RealToDecimal> : EachRow<RealToInteger>;
  return is_exact(from) ? EachRow<FromExact> : EachRow<AnyCast>;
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
  return Computed(KernelFor(from, to), to, {value, Constant(static_cast<int>(mode), kInt)}, kBatch);
}

}  // namespace lakelet::spark
