#include "csv/pair_dictionary.h"

#include <hwy/cache_control.h>

namespace lakelet::csv {
namespace {

// A small table is kept sparse, since a second probe is a branch that cannot be predicted.
constexpr size_t kSparsePairs = 8192;
constexpr size_t kSparseSlotsPerPair = 16;
constexpr size_t kDenseSlotsPerPair = 4;
constexpr size_t kPairsInCache = 32768;

uint64_t Pair(uint32_t first, uint32_t second) {
  return (uint64_t{first} << 32) | second;
}

}  // namespace

size_t PairDictionary::FirstSlot(uint64_t pair) const {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t mixed = pair * kGoldenRatio;
  return ((mixed ^ (mixed >> 32)) * kGoldenRatio) >> (64 - slot_bits_);
}

// The slot that holds the pair, or the empty one where it belongs.
size_t PairDictionary::Find(uint64_t pair) const {
  size_t slot = FirstSlot(pair);
  while (pairs_[slots_[slot]] != pair && slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

[[gnu::noinline]] uint32_t PairDictionary::Add(uint64_t pair, size_t slot) {
  const uint32_t added = slots_[slot] = End();
  pairs_.push_back(pair);
  if (pairs_.size() * (added < kSparsePairs ? kSparseSlotsPerPair : kDenseSlotsPerPair) >
      slots_.size()) {
    slots_.assign(size_t{1} << ++slot_bits_, 0);
    for (uint32_t code = 1; code < End(); ++code) slots_[Find(pairs_[code])] = code;
  }
  return added;
}

[[gnu::flatten]] void PairDictionary::Encode(uint32_t* first, const uint32_t* second,
                                             size_t count) {
  if (pairs_.size() > kPairsInCache) {
    const auto slot_of = [&](size_t row) {
      return &slots_[FirstSlot(Pair(first[row], second[row]))];
    };
    for (size_t row = 0; row < count; ++row) hwy::Prefetch(slot_of(row));
    for (size_t row = 0; row < count; ++row) hwy::Prefetch(&pairs_[*slot_of(row)]);
  }
  for (size_t row = 0; row < count; ++row) {
    const uint64_t pair = Pair(first[row], second[row]);
    const size_t slot = Find(pair);
    first[row] = slots_[slot] != 0 ? slots_[slot] : Add(pair, slot);
  }
}

}  // namespace lakelet::csv
