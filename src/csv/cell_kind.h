#pragma once

#include <cstdint>
#include <string_view>

#include "csv/options.h"

namespace lakelet::csv {

// What a cell looks like to someone who is finding the table in a file. This is looser than a type:
// `02134` and `$5` are no numbers, but neither are they the names of columns.
enum class CellKind : uint8_t {
  kEmpty,
  kMissing,  // `n/a`, `-`, `#DIV/0!` and their like
  kText,
  kBoolean,
  kNumber,
  kAmount,  // a number with a currency or a percent sign
  kMoment,
  kShortDate,  // with a year of two digits
};

// `text` is unquoted and trimmed.
CellKind KindOf(std::string_view text, const Spelling& spelling);

inline bool IsValue(CellKind kind) {
  return kind > CellKind::kText;
}

// The same for kinds that may well share a column.
inline CellKind FamilyOf(CellKind kind) {
  if (kind == CellKind::kAmount) return CellKind::kNumber;
  return kind == CellKind::kShortDate ? CellKind::kMoment : kind;
}

// Whether `text` starts as titles and notes do: `Source: till`, `* estimated`, `# exported`.
bool IsRemark(std::string_view text);

size_t CountWords(std::string_view text);

}  // namespace lakelet::csv
