#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// Digits in the bytes of a word, the first in the lowest: no branch depends on how many there are.
namespace lakelet::render {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint32_t kEightDigitsEnd = 100'000'000;
inline constexpr uint64_t kZeroDigits = 0x3030303030303030;

// The values of the 8 digits of a number below `kEightDigitsEnd`.
inline uint64_t EightDigits(uint32_t number) {
  const uint64_t fours = (number / 10'000) | (uint64_t{number % 10'000} << 32);
  const uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007F0000007F;
  const uint64_t pairs = hundreds | ((fours - (hundreds * 100)) << 16);
  const uint64_t tens = ((pairs * 103) >> 10) & 0x000F000F000F000F;
  return tens | ((pairs - (tens * 10)) << 8);
}

// Writes all 8 bytes, and returns the end of the first `count`.
inline char* WriteBytes(uint64_t bytes, int count, char* out) {
  std::memcpy(out, &bytes, sizeof bytes);
  return out + count;
}

// The digits of a fraction without the zeros at its end, but at least one.
inline char* WriteFraction(uint64_t digits, char* out) {
  return WriteBytes(digits | kZeroDigits, 8 - (std::countl_zero(digits | 1) / 8), out);
}

}  // namespace lakelet::render
