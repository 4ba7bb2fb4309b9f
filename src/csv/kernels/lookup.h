#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "csv/fields.h"

namespace lakelet::csv {

// A field of under 32 bytes, the byte that ended it (never zero), and then zeros.
struct alignas(32) PackedKey {
  static constexpr size_t kBytes = 32;

  std::array<char, kBytes> bytes;

  bool operator==(const PackedKey& other) const {
    using Words = std::array<uint64_t, kBytes / 8>;
    const auto left = std::bit_cast<Words>(bytes);
    const auto right = std::bit_cast<Words>(other.bytes);
    return ((left[0] ^ right[0]) | (left[1] ^ right[1]) | (left[2] ^ right[2]) |
            (left[3] ^ right[3])) == 0;
  }
};

struct KeyHash {
  uint32_t seed;
  bool is_thorough = false;  // or else quick, and of only the first half of a key
};

// An open-addressed table. A slot holds the code of a key, or 0, whose key equals no other.
struct KeyTable {
  const uint32_t* slots;
  uint32_t slot_mask;
  const PackedKey* keys;
  KeyHash hash;
  bool is_large;  // too much so for the cache
};

// For a field in padded text.
PackedKey PackKey(std::string_view field);

// Differs between instruction sets only in speed.
uint32_t HashKey(const PackedKey& key, KeyHash how);

// Writes the code of each field whose key is in the first slot for its hash, and puts the other
// rows in `misses`. Returns their number. Both arrays have room for `kBatchRows`.
size_t LookUpKeys(const Fields& fields, const KeyTable& table, uint32_t* codes, uint32_t* misses);

}  // namespace lakelet::csv
