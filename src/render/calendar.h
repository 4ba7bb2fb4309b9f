#pragma once

#include <cstddef>
#include <cstdint>

// Dates and timestamps as SQL's cast to text writes them. Each function needs room for
// `kLongestMoment` bytes, and returns the end of the text.
namespace lakelet::render {

inline constexpr size_t kLongestMoment = 28;
inline constexpr int64_t kMicrosPerDay = 86'400'000'000;

// They take the years 1 to 9999, which are these days from 1970.
inline constexpr int64_t kFirstPlainDay = -719'162;
inline constexpr int64_t kLastPlainDay = 2'932'896;

char* WriteDate(int64_t days, char* out);
char* WriteTimestamp(int64_t micros, char* out);

}  // namespace lakelet::render
