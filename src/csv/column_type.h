#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "csv/moment.h"
#include "csv/number_marks.h"
#include "csv/numeral.h"
#include "csv/options.h"

namespace lakelet::csv {

enum class TypeId : uint8_t {
  kText,
  kBoolean,
  kInteger,
  kDouble,
  kDecimal,
  kDate,
  kTime,
  kTimestamp,
  kTimestampTz,
};

struct ColumnType {
  TypeId id = TypeId::kText;
  // For a decimal, its scale. For a double, the scale at which most values are short integers, if
  // any.
  std::optional<int> scale;
  int digits = Numeral::kMaxDecimalDigits;  // of a decimal
  DateOrder order = DateOrder::kYearFirst;
  char point = '.';
  Marks marks = 0;  // that a number may have

  bool IsNumber() const { return id >= TypeId::kInteger && id <= TypeId::kDecimal; }
};

// Reads a number as `type` says that they are written. The numeral may point into `scratch`.
std::optional<Numeral> ParseNumber(std::string_view text, const ColumnType& type,
                                   const Spelling& spelling, std::string& scratch);

// Reads a boolean, an integer, a date (as days) or a time or timestamp (as microseconds). Gives
// nothing if `text` is not of that type.
std::optional<int64_t> ParseAsInteger(std::string_view text, const ColumnType& type,
                                      const Spelling& spelling);

// Whether `text`, which came from a field with or without quotes, stands for NULL in a text column.
// In other columns a blank field does too.
bool IsNullText(std::string_view text, bool quoted, const Spelling& spelling);

}  // namespace lakelet::csv
