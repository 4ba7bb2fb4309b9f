#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "render/row_source.h"
#include "render/text_column.h"
#include "render/write.h"

namespace lakelet::render {

// The fixed text around the values, in a format that is written a row at a time.
struct RowLayout {
  Format format;
  std::string head;
  std::string between_rows;
  std::vector<std::string> before_cell;
  std::string after_row;
  std::string tail;
  std::string without_rows;      // all that is written for an empty result
  std::vector<bool> is_numeric;  // for a spreadsheet, of each column
};

// For any format but the table.
RowLayout LayoutOf(Format format, const std::vector<Column>& columns);

// Turns batches into text, a column at a time, and then interleaves the columns.
class RowEncoder {
 public:
  explicit RowEncoder(const RowLayout& layout);

  void Add(const Batch& batch);

  // Every row starts with `between_rows`, the first one too.
  std::string_view Text() const { return {text_.data(), text_.size()}; }

  void Clear() { text_.clear(); }

 private:
  void Escape(size_t index);

  Format format_;
  std::vector<bool> is_numeric_;
  TextColumn glue_;                   // what comes before each cell, and after the last
  std::vector<uint64_t> short_glue_;  // the same in a word each, if all of it fits
  std::vector<TextColumn> columns_;
  TextColumn escaped_;
  fmt::memory_buffer text_;
};

}  // namespace lakelet::render
