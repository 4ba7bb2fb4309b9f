#include "csv/dictionary.h"

#include <hwy/cache_control.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <random>

namespace lakelet::csv {
namespace {

// A small table is kept very sparse, so that nearly every key sits in its first slot.
constexpr size_t kSparseKeys = 4096;
constexpr size_t kSparseSlotsPerKey = 64;
constexpr size_t kDenseSlotsPerKey = 4;
constexpr size_t kKeysInCache = 32768;

// With few keys, some seed soon puts all of them there. Trying another costs about as much as
// looking up this many rows whose keys are not.
constexpr size_t kRowsThatPayForASeed = 256;

// Stands in the table for a field too long to pack. No packed key ends in 0xFF.
struct LongKey {
  uint64_t hash;
  uint64_t size;
  uint64_t offset;
  uint64_t marker = ~uint64_t{0};
};

bool IsLong(const PackedKey& key) {
  return key.bytes.back() == '\xFF';
}

// Random, so that no file can be made to collide.
uint32_t ProcessSeed() {
  static const uint32_t seed = std::random_device()();
  return seed;
}

}  // namespace

Dictionary::Dictionary()
    : hash_{ProcessSeed()}, slots_(1024), keys_{std::bit_cast<PackedKey>(LongKey{})} {}

const RowList& Dictionary::Encode(const Fields& fields, uint32_t* codes) {
  std::array<uint32_t, kBatchRows> misses;
  const KeyTable table{slots_.data(), static_cast<uint32_t>(slots_.size() - 1), keys_.data(), hash_,
                       keys_.size() > kKeysInCache};
  const size_t miss_count = LookUpKeys(fields, table, codes, misses.data());
  new_rows_.clear();
  for (size_t i = 0; i < miss_count; ++i) {
    const uint32_t row = misses[i];
    const uint32_t next_code = End();
    codes[row] = FindOrAdd(fields[row]);
    if (codes[row] == next_code) {
      new_rows_.push_back(row);
    } else if (!IsLong(keys_[codes[row]])) {
      ++displaced_rows_;
    }
  }
  if (displaced_rows_ > kRowsThatPayForASeed && keys_.size() * keys_.size() < 10 * slots_.size()) {
    hash_.seed += 0x9E3779B9;
    Rehash(slots_.size());
  }
  return new_rows_;
}

uint32_t Dictionary::HashOf(const PackedKey& key) const {
  return IsLong(key) ? std::bit_cast<LongKey>(key).hash : HashKey(key, hash_);
}

uint32_t Dictionary::FindOrAdd(std::string_view field) {
  const PackedKey key = field.size() < PackedKey::kBytes
                            ? PackKey(field)
                            : std::bit_cast<PackedKey>(LongKey{
                                  XXH3_64bits_withSeed(field.data(), field.size(), ProcessSeed()),
                                  field.size(), long_fields_.size()});
  const auto matches = [&](const PackedKey& other) {
    if (!IsLong(key) || !IsLong(other)) return key == other;
    const auto stored = std::bit_cast<LongKey>(other);
    return std::string_view(long_fields_).substr(stored.offset, stored.size) == field;
  };
  const size_t mask = slots_.size() - 1;
  const uint32_t hash = HashOf(key);
  size_t slot = hash & mask;
  bool shares_hash = false;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const PackedKey& other = keys_[slots_[slot]];
    if (matches(other)) return slots_[slot];
    shares_hash |= !hash_.is_thorough && HashOf(other) == hash;
  }
  const uint32_t code = End();
  slots_[slot] = code;
  keys_.push_back(key);
  if (IsLong(key)) long_fields_ += field;
  if (shares_hash) {
    hash_.is_thorough = true;
    Rehash(slots_.size());
  }
  if (code * (code < kSparseKeys ? kSparseSlotsPerKey : kDenseSlotsPerKey) > slots_.size()) {
    Rehash(slots_.size() * 2);
  }
  return code;
}

void Dictionary::Rehash(size_t slots) {
  slots_.assign(slots, 0);
  displaced_rows_ = 0;
  const size_t mask = slots_.size() - 1;
  constexpr uint32_t kAtOnce = 64;  // hashed ahead, so that their cache misses overlap
  std::array<size_t, kAtOnce> starts;
  for (uint32_t first = 1; first < End(); first += kAtOnce) {
    const uint32_t count = std::min(kAtOnce, End() - first);
    for (uint32_t i = 0; i < count; ++i) {
      starts[i] = HashOf(keys_[first + i]) & mask;
      hwy::Prefetch(&slots_[starts[i]]);
    }
    for (uint32_t i = 0; i < count; ++i) {
      size_t slot = starts[i];
      while (slots_[slot] != 0) slot = (slot + 1) & mask;
      slots_[slot] = first + i;
    }
  }
}

size_t Dictionary::Bytes() const {
  return (slots_.size() * sizeof(uint32_t)) + (keys_.size() * sizeof(PackedKey)) +
         long_fields_.size();
}

}  // namespace lakelet::csv
