#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "csv/head.h"
#include "csv/options.h"

// The lines that name the columns. In each function, `table` starts with the line in question.
namespace lakelet::csv {

// What tells whether the first line is a header.
enum class HeaderSign : uint8_t {
  kNone,    // every column is text
  kValues,  // it is like the lines below
  kWords,   // it has words above numbers or dates
  kYears,   // it has running years, or running numbers after a name
  kLoneYear,
};

HeaderSign FindHeaderSign(Lines table);

inline bool IsHeaderSign(HeaderSign sign) {
  return sign >= HeaderSign::kWords;
}

// How many lines the header takes: names may have groups above them, and units below.
size_t CountHeaderLines(Lines table);

// Whether a line names each of the first `width` columns, and no two alike.
bool NamesEveryColumn(const Line& line, size_t width);

// Of the lines of a header, the one that names every column, if only one does.
std::optional<size_t> FindLineOfNames(Lines header);

// That line's cells or, without one, each column's cells joined.
std::vector<std::string> HeaderNames(Lines header);

// Applies the options to the header's names, fills the gaps, and numbers those that repeat.
std::vector<std::string> ColumnNames(std::vector<std::string> names, size_t width,
                                     const Options& options);

}  // namespace lakelet::csv
