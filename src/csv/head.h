#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "csv/dialect.h"

namespace lakelet::csv {

// The first records of a text, split in one dialect and unquoted, for deciding the layout.
struct Head {
  struct Record {
    std::vector<std::string> cells;
    size_t start = 0;  // offsets in the text
    size_t end = 0;
    bool follows_blank_line = false;
    bool is_faulty = false;  // text follows a closing quote
  };

  // `ends_file` says whether the text runs to the end of its file.
  static Head Split(std::string_view text, bool ends_file, const Dialect& dialect);

  // The commonest number of cells; the largest, if several are as common.
  size_t UsualWidth() const;

  Dialect dialect;
  std::vector<Record> records;  // without blank lines
  bool has_quoted_line_breaks = false;
  bool ends_in_quotes = false;
};

}  // namespace lakelet::csv
