#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "csv/dialect.h"
#include "csv/input.h"
#include "csv/options.h"

namespace lakelet::csv {

// Where the table is in a file, and how it is written.
struct Layout {
  Dialect dialect;
  std::string line_end = "\n";  // the first one; the file may have others too
  size_t skipped_lines = 0;     // above the header
  size_t title_lines = 0;       // those of them that were skipped unasked, if any had text
  bool has_header = false;
  bool header_is_doubtful = false;  // names were given, and the first line is text without them
  std::vector<std::string> names;   // distinct whatever their case; none if the file is empty
  std::string preamble;             // all the text before the first row
  size_t usual_record_bytes = 0;
  bool has_quoted_line_breaks = false;
};

// Decides the layout from the start of the file. Throws where two readings are equally good and one
// would lose lines.
Layout DetectLayout(const Input& input, const Options& options);

// Column names are compared without regard to the case of ASCII letters, as SQL compares them.
std::string FoldCase(std::string_view name);

}  // namespace lakelet::csv
