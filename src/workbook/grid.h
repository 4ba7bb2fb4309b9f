#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workbook/package.h"
#include "workbook/sheet.h"

namespace lakelet::workbook {

// Lays cells, which come in reading order, out as CSV.
class Grid {
 public:
  explicit Grid(const Package& package);

  // Rows and columns count from 1.
  void Add(size_t row, size_t column, std::string_view text);

  // Gives every row the same number of fields.
  void WriteTo(Sheet& sheet) const;

 private:
  struct Row {
    size_t end = 0;
    size_t columns = 0;
  };

  size_t Padding(const Row& row) const;
  void AppendField(std::string_view text);

  const Package& package_;
  uint64_t room_;
  std::string text_;  // rows end to end, each as far as its last cell
  std::vector<Row> rows_;
  size_t first_column_ = SIZE_MAX;
  size_t columns_ = 0;
};

}  // namespace lakelet::workbook
