#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "csv/indexed_text.h"
#include "csv/layout.h"

// What follows the last row of a table.
namespace lakelet::csv {

// Only lines that start within this many bytes of the end can be notes.
size_t EndingBytes(const Options& options);

// Offsets are those of an indexed text.
struct Ending {
  uint32_t start = 0;  // of the lines under the table
  uint32_t last_line = 0;
  size_t lines = 0;  // how many of them are not blank
  std::string first_note;
  std::optional<uint32_t> total;  // the last row, if it looks like a sum of the others
  size_t lines_under_total = 0;
};

// Finds the notes and empty rows under the table, and takes them out of `text`, which must hold the
// file's last `EndingBytes` or all its rows. `lacks_line_end` says how the file itself ends.
Ending CutEnding(IndexedText& text, bool lacks_line_end, const Layout& layout,
                 const Options& options);

// Whether a large file ends in several lines of nothing but separators. Its start may have none,
// and they may be more than `CutEnding` looks at.
bool EndsInEmptyRows(const Input& input, const Dialect& dialect);

}  // namespace lakelet::csv
