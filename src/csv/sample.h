#pragma once

#include <cstdint>
#include <vector>

#include "csv/evidence.h"
#include "csv/input.h"
#include "csv/layout.h"

namespace lakelet::csv {

struct Sample {
  std::vector<Evidence> columns;  // in the order of the file
  bool is_whole_file = false;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  size_t ending_lines = 0;  // under the table, if the sample got there
};

// Looks at the start of a file and, if it can be read in any order, at windows spread through it,
// the last at its end. Records that do not fit the layout are left for the scan to report.
Sample TakeSample(const Input& input, const Layout& layout, const Options& options);

}  // namespace lakelet::csv
