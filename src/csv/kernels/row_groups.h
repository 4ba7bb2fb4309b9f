#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "csv/fields.h"

namespace lakelet::csv {

// A column's marks in groups of `kRows`, for a kernel that takes that many rows at a time. The
// last group is filled out with copies of the last row.
template <size_t kRows>
class RowGroups {
 public:
  static_assert(kBatchRows % kRows == 0);

  // Calls `run(marks, stride, first_row, end_row)` for stretches of whole groups. A stride of 2,
  // which every view and the narrowest tables have, is passed as a constant.
  template <class Run>
  static void Split(const Fields& fields, const Run& run) {
    using Two = std::integral_constant<size_t, 2>;
    const size_t whole = fields.count - (fields.count % kRows);
    if (fields.stride == 2) {
      run(fields.marks, Two(), 0, whole);
    } else {
      run(fields.marks, fields.stride, 0, whole);
    }
    if (whole == fields.count) return;
    std::array<uint32_t, 2 * kRows> last;
    for (size_t i = 0; i < kRows; ++i) {
      const size_t row = std::min(whole + i, fields.count - 1);
      std::copy_n(fields.marks + (row * fields.stride), 2, &last[2 * i]);
    }
    run(last.data(), Two(), whole, whole + kRows);
  }
};

}  // namespace lakelet::csv
