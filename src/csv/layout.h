#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "csv/cell_kind.h"
#include "csv/dialect.h"
#include "csv/input.h"
#include "csv/options.h"

namespace lakelet::csv {

// A line of nothing but separators is how a spreadsheet saves an empty row, and how a program
// writes a row of NULLs. These say which are skipped, as the former.
enum class EmptyRows : uint8_t { kAll, kSeveralAtEnd, kNone };

// What the start of a file shows of one column.
struct ColumnLook {
  CellKind kind = CellKind::kEmpty;
  bool has_outer_spaces = false;  // in some text, outside quotes
};

// Where the table is in a file, and how it is written.
struct Layout {
  Dialect dialect;
  std::string line_end = "\n";  // the first one; the file may have others too
  size_t skipped_lines = 0;     // above the header
  size_t header_lines = 0;
  std::vector<std::string> names;  // distinct whatever their case; none if the file is empty
  std::string preamble;            // all the text before the first row

  size_t fields = 0;        // in most records. Those past the last name are empty
  size_t least_fields = 0;  // in a record that is not short
  bool pads_short_lines = false;
  EmptyRows skipped_empty_rows = EmptyRows::kNone;
  bool rows_have_nulls = false;  // known only if that is kSeveralAtEnd

  std::vector<ColumnLook> looks;
  bool rows_start_like_notes = false;
  size_t most_first_words = 0;  // in the first cell of a row that has others
  size_t usual_record_bytes = 0;
  bool has_quoted_line_breaks = false;

  std::vector<std::string> reasons;  // for what was decided
  std::vector<std::string> notices;  // of what was skipped, or is doubtful

  bool HasHeader() const { return header_lines > 0; }
};

// Decides the layout from the start of the file. Throws where two readings are equally good and one
// would lose lines.
Layout DetectLayout(const Input& input, const Options& options);

}  // namespace lakelet::csv
