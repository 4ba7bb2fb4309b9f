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
using Half = hn::Full128<uint8_t>;

// Row `n` masks the first `n` bytes of a key.
alignas(32) constexpr auto kFirstBytes = [] {
  std::array<std::array<uint8_t, PackedKey::kBytes>, PackedKey::kBytes + 1> table{};
  for (size_t n = 0; n < table.size(); ++n) std::fill_n(table[n].begin(), n, 0xFF);
  return table;
}();

// A packed key in registers.
struct Key {
  static HWY_INLINE Key Load(const char* first, size_t length) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(first);
    const uint8_t* mask = kFirstBytes[length].data();
    return {hn::And(hn::LoadU(Half(), bytes), hn::Load(Half(), mask)),
            hn::And(hn::LoadU(Half(), bytes + 16), hn::Load(Half(), mask + 16))};
  }

  // Two AES rounds spread every byte of a half over the lowest four.
  HWY_INLINE uint32_t Hash(hn::Vec<Half> seed) const {
    const auto mixed = hn::AESRound(hn::Xor(high, seed), low);
    return hn::GetLane(
        hn::BitCast(hn::Full128<uint32_t>(), hn::AESRound(hn::AESRound(mixed, seed), seed)));
  }

  HWY_INLINE bool Equals(const PackedKey& other) const {
    const auto* bytes = reinterpret_cast<const uint8_t*>(other.bytes.data());
    return hn::AllTrue(Half(), hn::And(hn::Eq(low, hn::Load(Half(), bytes)),
                                       hn::Eq(high, hn::Load(Half(), bytes + 16))));
  }

  hn::Vec<Half> low;
  hn::Vec<Half> high;
};

HWY_INLINE hn::Vec<Half> Spread(uint32_t seed) {
  return hn::BitCast(Half(), hn::Iota(hn::Full128<uint32_t>(), seed));
}

uint32_t HashOne(const PackedKey& key, uint32_t seed) {
  return Key::Load(key.bytes.data(), PackedKey::kBytes).Hash(Spread(seed));
}

void Prefetch(const Fields& fields, const KeyTable& table, uint32_t* slots) {
  const auto seed = Spread(table.seed);
  for (size_t row = 0; row < fields.count; ++row) {
    const std::string_view field = fields[row];
    const Key key = Key::Load(field.data(), std::min(field.size() + 1, PackedKey::kBytes));
    slots[row] = key.Hash(seed) & table.slot_mask;
    hwy::Prefetch(table.slots + slots[row]);
  }
  for (size_t row = 0; row < fields.count; ++row) {
    hwy::Prefetch(table.keys + table.slots[slots[row]]);
  }
}

size_t LookUp(const Fields& fields, const KeyTable& key_table, bool prefetch, uint32_t* codes,
              uint32_t* misses) {
  if (prefetch) Prefetch(fields, key_table, codes);
  const KeyTable table = key_table;
  const auto seed = Spread(table.seed);
  const char* const text = fields.text + 1;
  const size_t stride = fields.stride;
  const size_t count = fields.count;
  const uint32_t* mark = fields.marks;
  size_t miss_count = 0;
  HWY_UNROLL(4)
  for (size_t row = 0; row < count; ++row, mark += stride) {
    const uint32_t span = mark[1] - mark[0];
    if (HWY_UNLIKELY(span > PackedKey::kBytes)) {
      misses[miss_count++] = row;
      continue;
    }
    const Key key = Key::Load(text + mark[0], span);
    const uint32_t hash = key.Hash(seed);
    const uint32_t code = table.slots[hash & table.slot_mask];
    codes[row] = code;
    if (HWY_UNLIKELY(!key.Equals(table.keys[code]))) {
      codes[row] = hash;
      misses[miss_count++] = row;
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
