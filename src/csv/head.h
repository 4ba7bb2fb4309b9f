#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "csv/cell_kind.h"
#include "csv/dialect.h"
#include "csv/indexed_text.h"

namespace lakelet::csv {

// A record taken apart, for deciding where the table is.
struct Line {
  static Line Of(const RecordWalker& record, const Dialect& dialect, const Spelling& spelling);

  size_t Width() const { return cells.size(); }
  // The first cell that is not empty, if any.
  std::string_view FirstText() const;
  // Whether it is one piece of text, with or without empty cells round it.
  bool IsLoneText() const;

  std::vector<std::string> cells;  // unquoted and trimmed
  std::vector<CellKind> kinds;
  std::vector<size_t> with_outer_spaces;  // the cells that had some, outside quotes
  size_t filled = 0;                      // how many cells are not empty
  size_t used = 0;                        // how many there are up to the last of those
  size_t start = 0;                       // offsets in the text
  size_t end = 0;
  size_t quoted = 0;          // how many cells are in quotes
  size_t spaced = 0;          // how many, after the first, start with a space
  size_t unspaced = 0;        // and how many with anything but a space or a quote
  bool is_empty_row = false;  // it has nothing but separators
  bool follows_blank_line = false;
  bool is_faulty = false;  // text follows a closing quote
};

using Lines = std::span<const Line>;

// The first records of a text, split in one dialect.
struct Head {
  // `ends_file` says whether the text runs to the end of its file.
  static Head Split(std::string_view text, bool ends_file, const Dialect& dialect,
                    const Spelling& spelling);

  // The commonest number of cells; the largest, if several are as common.
  size_t UsualWidth() const;
  // The number of cells, above one, of the lines that have the most cells between them.
  size_t TableWidth() const;

  Dialect dialect;
  std::vector<Line> lines;  // without blank lines and comments
  bool has_quoted_line_breaks = false;
  bool ends_in_quotes = false;
};

// For each of the first `width` columns, the kind that most of its cells have: text, unless most
// are values of one family, and empty if it has none.
std::vector<CellKind> ColumnKinds(Lines rows, size_t width);

// How a line agrees with those of the columns that hold values.
struct Fit {
  static Fit Of(const Line& line, std::span<const CellKind> columns);

  size_t columns = 0;
  size_t values = 0;  // cells of their column's family
  size_t others = 0;  // cells of another, or text
};

}  // namespace lakelet::csv
