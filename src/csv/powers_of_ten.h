#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lakelet::csv {

__extension__ using Int128 = __int128;

template <class T, size_t kCount>
constexpr std::array<T, kCount> PowersOfTen() {
  std::array<T, kCount> powers{1};
  for (size_t i = 1; i < kCount; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}

// In each, every power that the type holds exactly.
inline constexpr auto kIntegerPowers = PowersOfTen<int64_t, 19>();
inline constexpr auto kWidePowers = PowersOfTen<Int128, 39>();
inline constexpr auto kDoublePowers = PowersOfTen<double, 23>();

}  // namespace lakelet::csv
