#include "spark/functions/term.h"

#include "spark/errors.h"

namespace lakelet::spark {

Term::Term(TermData data) : data_(std::make_shared<const TermData>(std::move(data))) {}
Term::Term(const Term& other) = default;
Term& Term::operator=(const Term& other) = default;
Term::~Term() = default;

std::span<const Datum> RunKernel(Kernel kernel, unsigned traits, Row& row) {
  const bool batched = (traits & kBatch) != 0;
  row.tries = (traits & kTry) != 0;
  if (!row.tries) return (batched ? kernel(row) : ForEachRow(row, kernel)).Items();
  if (const std::span<const Datum> arguments = row.arguments; batched && row.count > 1) {
    try {
      return kernel(row).Items();
    } catch (const Error&) {
      row.arguments = arguments;  // to find the rows that fail
    }
  }
  const auto attempt = [&](Row& one) -> Datum {
    one.count = 1;
    try {
      return batched ? kernel(one)[0] : kernel(one);
    } catch (const Error& error) {
      if (!IsDataError(error)) throw;
      return {};
    }
  };
  return ForEachRow(row, attempt).Items();
}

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
