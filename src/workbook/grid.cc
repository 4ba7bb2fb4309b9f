#include "workbook/grid.h"

#include <algorithm>

#include "base/limits.h"

namespace lakelet::workbook {
namespace {

// The size of Excel's grid. Some programs write more rows, which are read.
constexpr size_t kColumns = 16'384;
constexpr size_t kRows = size_t{16} << 20;

}  // namespace

Grid::Grid(const Package& package) : package_(package), room_(package.Room(limits::kSheetBytes)) {}

void Grid::Add(size_t row, size_t column, std::string_view text) {
  if (row == 0 || row > kRows || column > kColumns) {
    throw package_.Damaged("a cell lies outside the grid");
  }
  if (row < rows_.size() || (row == rows_.size() && column <= rows_.back().columns)) {
    throw package_.Damaged(fmt::format("the cells of row {} are out of order", row));
  }
  if (row > rows_.size()) rows_.resize(row, {.end = text_.size()});
  Row& last = rows_.back();
  const size_t commas = column - std::max<size_t>(last.columns, 1);
  const size_t size = text_.size() + commas + text.size();
  if (size > room_) throw package_.TooLarge();
  if (size > text_.capacity() && 2 * text_.capacity() > room_) {
    // Left to itself the string would double, far beyond the limit.
    std::string last_size;
    last_size.reserve(room_);
    text_.swap(last_size.append(text_));
  }
  text_.append(commas, ',');
  AppendField(text);
  last = {.end = text_.size(), .columns = column};
  first_column_ = std::min(first_column_, column);
  columns_ = std::max(columns_, column);
  if (text_.size() + (rows_.size() * columns_) > room_) throw package_.TooLarge();
}

void Grid::WriteTo(Sheet& sheet) const {
  size_t size = 0;
  for (const Row& row : rows_) size += Padding(row) + 2;
  sheet.text.reserve(size + text_.size());
  size_t start = 0;
  for (const Row& row : rows_) {
    sheet.row_starts.push_back(sheet.text.size());
    const size_t first = start + first_column_ - 1;
    if (row.columns > 0) sheet.text.append(text_, first, row.end - first);
    sheet.text.append(Padding(row), ',').append("\r\n");
    start = row.end;
  }
}

size_t Grid::Padding(const Row& row) const {
  return columns_ - std::max(row.columns, first_column_);
}

void Grid::AppendField(std::string_view text) {
  const auto is_syntax = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
  if (std::ranges::none_of(text, is_syntax)) {
    text_ += text;
    return;
  }
  text_ += '"';
  for (const char byte : text) text_.append(byte == '"' ? 2 : 1, byte);
  text_ += '"';
}

}  // namespace lakelet::workbook
