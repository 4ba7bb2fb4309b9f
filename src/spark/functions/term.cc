#include "spark/functions/term.h"

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

template <CastMode mode>
Datum CastKernel(Row& row) {
  return Cast(row[0], row.types[0], row.result, row, mode);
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

Term::Term(TermData data) : data_(std::make_shared<const TermData>(std::move(data))) {}
Term::Term(const Term& other) = default;
Term& Term::operator=(const Term& other) = default;
Term::~Term() = default;

Term Constant(const Datum& value, const Type& type) {
  return Term({.form = TermData::kConstant, .type = type, .value = value});
}

Term Computed(Kernel kernel, const Type& type, Terms arguments, unsigned traits) {
  return Term({.form = TermData::kKernel,
               .type = type,
               .kernel = kernel,
               .traits = traits,
               .children = std::move(arguments)});
}

Term Native(std::string_view name, const Type& type, Terms arguments) {
  return Term(
      {.form = TermData::kNative, .type = type, .name = name, .children = std::move(arguments)});
}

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
  const Kernel kernel = mode == CastMode::kTry      ? CastKernel<CastMode::kTry>
                        : mode == CastMode::kAssign ? CastKernel<CastMode::kAssign>
                                                    : CastKernel<CastMode::kStrict>;
  return Computed(kernel, to, {value});
}

Term Ordered(const Term& value) {
  const Type& type = value->type;
  if (type.Contains(kMap) || type.Contains(kVariant) || type.Contains(kCalendar)) {
    Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of {} have no order", type.Sql());
  }
  if (!type.IsNested()) return value;
  return Computed(
      [](Row& row) {
        std::string key;
        AppendSortKey(row[0], key);
        return row.Keep(key);
      },
      kBinary, {value});
}

}  // namespace lakelet::spark
