#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "parquet/write/thrift_writer.h"

// https://parquet.apache.org/docs/file-format/data-pages/encodings/
namespace lakelet::parquet {

static_assert(std::endian::native == std::endian::little);

// Appends `width` bits of each number, lowest first, and pads to a multiple of eight numbers.
template <class Number>
void AppendPacked(std::span<const Number> numbers, int width, std::string& out) {
  const size_t start = out.size();
  const size_t end = start + ((numbers.size() + 7) / 8 * width);
  out.resize(end + sizeof(uint64_t));
  char* next = out.data() + start;
  uint64_t pending = 0;
  int bits = 0;
  for (const uint64_t number : numbers) {
    pending |= number << bits;
    bits += width;
    std::memcpy(next, &pending, sizeof(pending));
    next += bits >> 3;
    pending >>= bits & ~7;
    bits &= 7;
  }
  out.resize(end);
}

inline void AppendRun(uint32_t number, size_t count, int width, std::string& out) {
  AppendVarint(count << 1, out);
  out.append(reinterpret_cast<const char*>(&number), (width + 7) / 8);
}

// The hybrid of runs and packed groups, in which levels and dictionary codes are stored.
template <class Number>
void AppendHybrid(std::span<const Number> numbers, int width, std::string& out) {
  constexpr size_t kGroup = 8;
  constexpr size_t kShortestRun = 16;
  constexpr size_t kLongestPacking = 63 * kGroup;  // what other writers keep to
  size_t done = 0;
  const auto pack_up_to = [&](size_t end) {
    while (done < end) {
      const size_t count = std::min(end - done, kLongestPacking);
      AppendVarint((((count + kGroup - 1) / kGroup) << 1) | 1, out);
      AppendPacked(numbers.subspan(done, count), width, out);
      done += count;
    }
  };
  // Only the last packing may be padded, so a run can start only after whole groups.
  for (size_t at = 0; at + kShortestRun <= numbers.size();) {
    if (std::memcmp(&numbers[at], &numbers[at + 1], (kShortestRun - 1) * sizeof(Number)) != 0) {
      at += kGroup;
      continue;
    }
    pack_up_to(at);
    while (at < numbers.size() && numbers[at] == numbers[done]) ++at;
    AppendRun(numbers[done], at - done, width, out);
    done = at;
  }
  pack_up_to(numbers.size());
}

}  // namespace lakelet::parquet
