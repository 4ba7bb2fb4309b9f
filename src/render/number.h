#pragma once

#include <cstddef>
#include <cstdint>

// Numbers as SQL's cast to text writes them. Each function needs room for `kLongestNumber` bytes,
// and returns the end of the text.
namespace lakelet::render {

inline constexpr size_t kLongestNumber = 32;

char* WriteInteger(int64_t number, char* out);

// The fewest digits that read back as the same number: 12.0, 0.1, 1e+20, inf, nan.
char* WriteDouble(double number, char* out);

}  // namespace lakelet::render
