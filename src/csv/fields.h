#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lakelet::csv {

// Kernels may read this many bytes before and after any text that they are given.
inline constexpr size_t kPadding = 64;

// The most rows that are decoded at a time.
inline constexpr size_t kBatchRows = 2048;

// Row numbers within a batch, ascending.
using RowList = std::vector<uint32_t>;

// One column of a batch of rows, not yet decoded. Field `i` lies strictly between the offsets
// `marks[i * stride]` and `marks[i * stride + 1]` of `text`, and includes any quotes.
struct Fields {
  const char* text = nullptr;
  const uint32_t* marks = nullptr;
  size_t stride = 0;
  size_t count = 0;
  bool may_have_quotes = false;
  bool may_have_escapes = false;

  std::string_view operator[](size_t row) const {
    const uint32_t* mark = marks + (row * stride);
    return {text + mark[0] + 1, mark[1] - mark[0] - 1};
  }
};

// The offset, in the padding before a text, of the empty field that fills out short records. It
// ends in a byte that no other field does, so a dictionary tells it apart.
inline constexpr uint32_t kFillerField = kPadding / 2;
inline constexpr char kFillerEnd = '\xFE';

inline bool IsFiller(const Fields& fields, size_t row) {
  return fields.marks[(row * fields.stride) + 1] == kFillerField;
}

// Makes other views of a column. Each lasts until the next call.
class FieldViews {
 public:
  // Without enclosing quotes. Escapes stay as they are.
  Fields Bare(const Fields& fields, char quote);

  Fields Select(const Fields& fields, const RowList& rows);

 private:
  Fields Over(const Fields& fields, size_t count);

  std::vector<uint32_t> marks_;
};

}  // namespace lakelet::csv
