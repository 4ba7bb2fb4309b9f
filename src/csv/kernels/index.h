#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "csv/dialect.h"

namespace lakelet::csv {

// A mark is the offset of a separator, a CR or an LF that is outside quotes.
struct IndexSummary {
  size_t marks = 0;
  size_t line_breaks = 0;  // how many of the marks are CR or LF
  bool has_quotes = false;
  bool has_escapes = false;
  bool ends_in_quotes = false;
  std::vector<uint32_t> faults;    // offsets of text that follows a closing quote
  std::vector<uint32_t> comments;  // where each starts
};

// Writes the marks of `text[begin, end)`, where `begin` starts a record. The text is padded, and
// `marks` has room for `end - begin + kPadding` of them.
IndexSummary IndexFields(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                         uint32_t* marks);

}  // namespace lakelet::csv
