#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace lakelet::csv {

// The totals of values that fit 32 bits, laid out to be updated as one vector.
struct alignas(32) ShortTotals {
  int64_t sum = 0;
  int64_t count = 0;
  int64_t max = std::numeric_limits<int32_t>::min();
  int64_t inverted_min = std::numeric_limits<int32_t>::min();  // with its bits flipped
};

// Adds each value to the totals of its group. The caller sees to it that no sum overflows.
void AddShortValues(const uint32_t* groups, const int64_t* values, size_t count,
                    ShortTotals* totals);

}  // namespace lakelet::csv
