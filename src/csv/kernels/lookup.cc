#include "csv/kernels/lookup.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/lookup.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Whole = hn::CappedTag<uint8_t, PackedKey::kBytes>;
using Half = hn::Full128<uint8_t>;

// Row `n` masks the first `n` bytes of a key. The last, for fields that are too long, leaves
// only zeros, which equal no key.
alignas(32) constexpr auto kFirstBytes = [] {
  std::array<std::array<uint8_t, PackedKey::kBytes>, PackedKey::kBytes + 2> table{};
  for (size_t n = 0; n <= PackedKey::kBytes; ++n) std::fill_n(table[n].begin(), n, 0xFF);
  return table;
}();

HWY_INLINE const uint8_t* BytesOf(const PackedKey& key) {
  return reinterpret_cast<const uint8_t*>(key.bytes.data());
}

HWY_INLINE void Pack(const char* field, size_t length, PackedKey& key) {
  HWY_UNROLL(2)
  for (size_t at = 0; at < PackedKey::kBytes; at += hn::Lanes(Whole())) {
    const auto bytes = hn::LoadU(Whole(), reinterpret_cast<const uint8_t*>(field) + at);
    hn::Store(hn::And(bytes, hn::Load(Whole(), kFirstBytes[length].data() + at)), Whole(),
              reinterpret_cast<uint8_t*>(key.bytes.data()) + at);
  }
}

HWY_INLINE bool Equal(const PackedKey& left, const PackedKey& right) {
  auto same = hn::Eq(hn::Load(Whole(), BytesOf(left)), hn::Load(Whole(), BytesOf(right)));
  for (size_t at = hn::Lanes(Whole()); at < PackedKey::kBytes; at += hn::Lanes(Whole())) {
    same = hn::And(same, hn::Eq(hn::Load(Whole(), BytesOf(left) + at),
                                hn::Load(Whole(), BytesOf(right) + at)));
  }
  return hn::AllTrue(Whole(), same);
}

HWY_INLINE hn::Vec<Half> Spread(uint32_t seed) {
  return hn::BitCast(Half(), hn::Iota(hn::Full128<uint32_t>(), seed));
}

// Two AES rounds spread every byte of a half over the lowest four.
HWY_INLINE uint32_t Hash(const PackedKey& key, hn::Vec<Half> seed) {
  const auto high = hn::Xor(hn::Load(Half(), BytesOf(key) + 16), seed);
  const auto mixed = hn::AESRound(high, hn::Load(Half(), BytesOf(key)));
  return hn::GetLane(
      hn::BitCast(hn::Full128<uint32_t>(), hn::AESRound(hn::AESRound(mixed, seed), seed)));
}

uint32_t HashOne(const PackedKey& key, uint32_t seed) {
  return Hash(key, Spread(seed));
}

// Short loops, each over a few rows, keep many rows in flight: one long chain of dependent
// instructions for each row would fill the processor's queues.
size_t LookUp(const Fields& fields, const KeyTable& key_table, bool prefetch, uint32_t* codes,
              uint32_t* misses) {
  constexpr size_t kAtOnce = 128;
  const KeyTable table = key_table;
  const auto seed = Spread(table.seed);
  const char* const text = fields.text + 1;
  const size_t stride = fields.stride;
  const uint32_t* mark = fields.marks;
  size_t miss_count = 0;
  std::array<PackedKey, kAtOnce> keys;
  std::array<uint32_t, kAtOnce> hashes;
  for (size_t first = 0; first < fields.count; first += kAtOnce, codes += kAtOnce) {
    const size_t count = std::min(kAtOnce, fields.count - first);
    HWY_UNROLL(4)
    for (size_t i = 0; i < count; ++i, mark += stride) {
      Pack(text + mark[0], std::min<uint32_t>(mark[1] - mark[0], PackedKey::kBytes + 1), keys[i]);
      hashes[i] = Hash(keys[i], seed);
    }
    if (prefetch) {
      for (size_t i = 0; i < count; ++i) hwy::Prefetch(table.slots + (hashes[i] & table.slot_mask));
      for (size_t i = 0; i < count; ++i)
        hwy::Prefetch(table.keys + table.slots[hashes[i] & table.slot_mask]);
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < count; ++i) {
      const uint32_t code = codes[i] = table.slots[hashes[i] & table.slot_mask];
      if (HWY_UNLIKELY(!Equal(keys[i], table.keys[code]))) {
        codes[i] = hashes[i];
        misses[miss_count++] = first + i;
      }
    }
  }
  return miss_count;
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(HashOne);
HWY_EXPORT(LookUp);

uint32_t HashKey(const PackedKey& key, uint32_t seed) {
  return HWY_DYNAMIC_DISPATCH(HashOne)(key, seed);
}

size_t LookUpKeys(const Fields& fields, const KeyTable& table, bool prefetch, uint32_t* codes,
                  uint32_t* misses) {
  return HWY_DYNAMIC_DISPATCH(LookUp)(fields, table, prefetch, codes, misses);
}

}  // namespace lakelet::csv
#endif
