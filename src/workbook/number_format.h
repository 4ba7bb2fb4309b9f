#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workbook/package.h"

namespace lakelet::workbook {

// A cell holds a date as a number, and only its format tells the two apart.
struct NumberFormat {
  enum class Kind : uint8_t { kNumber, kDate, kTimestamp, kTime, kDuration };

  // From a code such as `dd/mm/yyyy` or `#,##0.00`.
  static NumberFormat Parse(std::string_view code);

  // Appends a stored number as the CSV scanner would like it. No digit is rounded away, except
  // that times are to the millisecond, which is all that a spreadsheet keeps.
  void Write(std::string_view stored, bool counts_from_1904, std::string& out) const;

  // The same for a date or a time that is stored in ISO 8601.
  void WriteIso(std::string_view stored, std::string& out) const;

  Kind kind = Kind::kNumber;
  size_t least_digits = 0;  // for a format such as `00000`, which makes a code of a number
};

// The format of each of a workbook's cell styles.
std::vector<NumberFormat> ReadStyles(const Package& package, const std::string& part);

}  // namespace lakelet::workbook
