#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "storage/storage.h"

namespace lakelet::workbook {

// The first visible sheet that is not empty, the one of this name, or the one at this place,
// from 1.
using SheetChoice = std::variant<std::monostate, std::string, size_t>;

// A sheet as the CSV file that it would best be saved as, so that one set of rules finds the table
// in both. Dates are in ISO 8601, and formulas are their last results.
struct Sheet {
  std::string name;
  std::string text;                // RFC 4180, from row 1 and from the first column in use
  std::vector<size_t> row_starts;  // offsets in the text
  bool has_fractions = false;      // among its numbers, as opposed to its text
  std::vector<std::string> notices;
};

// Reads an .xlsx or .xlsm file. `check_cancelled`, if set, is called now and then, on any of
// the threads, and may throw.
Sheet ReadSheet(const storage::InputFile& file, const SheetChoice& choice, size_t threads,
                const std::function<void()>& check_cancelled);

}  // namespace lakelet::workbook
