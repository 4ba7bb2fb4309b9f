#pragma once

#include <string>
#include <vector>

#include "workbook/package.h"

namespace lakelet::workbook {

// What a workbook holds, and in which parts of its package.
struct Contents {
  struct Entry {
    std::string name;
    std::string part;
    bool is_hidden = false;
  };

  // Throws, saying what the file is, if it is some other zip archive.
  static Contents Of(const Package& package);

  std::vector<Entry> sheets;  // in the order of their tabs, without those that are only a chart
  std::string strings_part;   // this and the next may be empty
  std::string styles_part;
  bool counts_from_1904 = false;
};

}  // namespace lakelet::workbook
