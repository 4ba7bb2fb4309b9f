#include "csv/kernels/lookup.h"

#include <algorithm>

#include "csv/kernels/row_groups.h"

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

// A packed key in registers: one vector, or two halves.
class Key {
 public:
  Key() = default;
  HWY_INLINE Key(const uint8_t* bytes, size_t length) {
    HWY_UNROLL(2)
    for (size_t part = 0; part < kParts; ++part) {
      parts_[part] = hn::And(hn::LoadU(Whole(), bytes + (part * kLanes)),
                             hn::Load(Whole(), kFirstBytes[length].data() + (part * kLanes)));
    }
  }

  // All zeros if they are equal.
  HWY_INLINE hn::Vec<Whole> Difference(const PackedKey& other) const {
    auto bits = hn::Xor(parts_[0], hn::Load(Whole(), BytesOf(other)));
    if constexpr (kParts == 2) {
      bits = hn::Or(bits, hn::Xor(parts_[kParts - 1], hn::Load(Whole(), BytesOf(other) + kLanes)));
    }
    return bits;
  }

  // After two AES rounds every byte counts, but four of them may have passed through the same 8
  // bits.
  template <bool kThorough>
  HWY_INLINE uint32_t Hash(hn::Vec<Half> seed) const {
    auto mixed = hn::ResizeBitCast(Half(), parts_[0]);
    if constexpr (kThorough) {
      mixed =
          hn::AESRound(hn::AESRound(hn::Xor(SecondHalf(parts_[kParts - 1]), seed), mixed), seed);
    }
    return hn::GetLane(
        hn::BitCast(hn::Full128<uint32_t>(), hn::AESRound(hn::AESRound(mixed, seed), seed)));
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(Whole());
  static constexpr size_t kParts = PackedKey::kBytes / kLanes;

  template <class V>
  HWY_INLINE static hn::Vec<Half> SecondHalf(V last_part) {
    return hn::ExtractBlock<(kLanes / 16) - 1>(last_part);
  }

  // On Arm, GCC cannot build vectors in the constructor of a std::array.
  hn::Vec<Whole> parts_[kParts];
};

HWY_INLINE bool IsZero(hn::Vec<Whole> bits) {
  return hn::AllBits0(Whole(), bits);
}

HWY_INLINE hn::Vec<Half> Spread(uint32_t seed) {
  return hn::BitCast(Half(), hn::Iota(hn::Full128<uint32_t>(), seed));
}

PackedKey PackOne(std::string_view field) {
  return std::bit_cast<PackedKey>(
      Key(reinterpret_cast<const uint8_t*>(field.data()), field.size() + 1));
}

uint32_t HashOne(const PackedKey& packed, KeyHash how) {
  const Key key(BytesOf(packed), PackedKey::kBytes);
  return how.is_thorough ? key.Hash<true>(Spread(how.seed)) : key.Hash<false>(Spread(how.seed));
}

HWY_INLINE Key KeyAt(const char* text, const uint32_t* mark) {
  const size_t before = mark[0];
  size_t length = static_cast<uint32_t>(mark[1] - before);
  if (HWY_UNLIKELY(length > PackedKey::kBytes)) {
    length = PackedKey::kBytes + 1;
    HWY_FENCE;  // keeps this a branch, which is half the work of a conditional move
  }
  return {reinterpret_cast<const uint8_t*>(text) + before + 1, length};
}

constexpr size_t kGroupRows = 16;

// The rows of a group whose keys are not those of their codes.
template <class Stride>
HWY_NOINLINE uint32_t* ListMisses(const char* text, const uint32_t* marks, Stride stride,
                                  size_t row, const PackedKey* keys, const uint32_t* codes,
                                  uint32_t* misses) {
  for (size_t i = 0; i < kGroupRows; ++i) {
    *misses = row + i;
    misses += IsZero(KeyAt(text, marks + (i * stride)).Difference(keys[codes[row + i]])) ? 0 : 1;
  }
  return misses;
}

// Hashes each group while it looks up the one before, so that neither waits for the other, and
// compares a group with one branch. Stops at the first that has a miss, and returns its first row.
template <bool kThorough, class Stride>
HWY_NOINLINE size_t LookUpGroups(const char* text, const uint32_t* marks, Stride stride, size_t row,
                                 size_t end, const KeyTable table, uint32_t* codes) {
  const auto seed = Spread(table.hash.seed);
  std::array<Key, kGroupRows> keys;
  std::array<uint32_t, kGroupRows> hashes;
  HWY_UNROLL(16)
  for (size_t i = 0; i < kGroupRows; ++i) {
    keys[i] = KeyAt(text, marks + (i * stride));
    hashes[i] = keys[i].template Hash<kThorough>(seed);
  }
  for (; row < end; row += kGroupRows) {
    if (HWY_LIKELY(row + kGroupRows < end)) marks += kGroupRows * stride;
    auto differences = hn::Zero(Whole());
    HWY_UNROLL(16)
    for (size_t i = 0; i < kGroupRows; ++i) {
      const uint32_t code = codes[row + i] = table.slots[hashes[i] & table.slot_mask];
      differences = hn::Or(differences, keys[i].Difference(table.keys[code]));
      keys[i] = KeyAt(text, marks + (i * stride));
      hashes[i] = keys[i].template Hash<kThorough>(seed);
    }
    if (HWY_UNLIKELY(!IsZero(differences))) break;
  }
  return row;
}

// Works in passes over a few rows, each of which asks for the memory that the next one reads.
template <bool kThorough>
size_t LookUpInLargeTable(const Fields& fields, const KeyTable table, uint32_t* codes,
                          uint32_t* misses) {
  constexpr size_t kAtOnce = 128;
  const auto seed = Spread(table.hash.seed);
  const uint32_t* mark = fields.marks;
  size_t miss_count = 0;
  std::array<Key, kAtOnce> keys;
  std::array<uint32_t, kAtOnce> slots;
  for (size_t first = 0; first < fields.count; first += kAtOnce, codes += kAtOnce) {
    const size_t count = std::min(kAtOnce, fields.count - first);
    for (size_t i = 0; i < count; ++i, mark += fields.stride) {
      keys[i] = KeyAt(fields.text, mark);
      slots[i] = keys[i].template Hash<kThorough>(seed) & table.slot_mask;
      hwy::Prefetch(table.slots + slots[i]);
    }
    for (size_t i = 0; i < count; ++i)
      hwy::Prefetch(table.keys + (codes[i] = table.slots[slots[i]]));
    const size_t first_miss = miss_count;
    for (size_t i = 0; i < count; ++i) {
      misses[miss_count] = first + i;
      miss_count += IsZero(keys[i].Difference(table.keys[codes[i]])) ? 0 : 1;
    }
    for (size_t miss = first_miss; miss < miss_count; ++miss) {
      for (uint32_t step = 1; step <= 2; ++step) {
        hwy::Prefetch(table.keys +
                      table.slots[(slots[misses[miss] - first] + step) & table.slot_mask]);
      }
    }
  }
  return miss_count;
}

template <bool kThorough>
size_t LookUpWith(const Fields& fields, const KeyTable& table, uint32_t* codes, uint32_t* misses) {
  if (table.is_large) return LookUpInLargeTable<kThorough>(fields, table, codes, misses);
  uint32_t* last = misses;
  RowGroups<kGroupRows>::Split(fields, [&](const uint32_t* marks, auto stride, size_t row,
                                           size_t end) {
    const auto marks_of = [&, first = row](size_t at) { return marks + ((at - first) * stride); };
    for (; row < end; row += kGroupRows) {
      row = LookUpGroups<kThorough>(fields.text, marks_of(row), stride, row, end, table, codes);
      if (row < end)
        last = ListMisses(fields.text, marks_of(row), stride, row, table.keys, codes, last);
    }
  });
  while (last != misses && last[-1] >= fields.count) --last;
  return last - misses;
}

size_t LookUp(const Fields& fields, const KeyTable& table, uint32_t* codes, uint32_t* misses) {
  return (table.hash.is_thorough ? LookUpWith<true> : LookUpWith<false>)(fields, table, codes,
                                                                         misses);
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(PackOne);
HWY_EXPORT(HashOne);
HWY_EXPORT(LookUp);

PackedKey PackKey(std::string_view field) {
  return HWY_DYNAMIC_DISPATCH(PackOne)(field);
}

uint32_t HashKey(const PackedKey& key, KeyHash how) {
  return HWY_DYNAMIC_DISPATCH(HashOne)(key, how);
}

size_t LookUpKeys(const Fields& fields, const KeyTable& table, uint32_t* codes, uint32_t* misses) {
  return HWY_DYNAMIC_DISPATCH(LookUp)(fields, table, codes, misses);
}

}  // namespace lakelet::csv
#endif
