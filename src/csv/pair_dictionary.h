#pragma once

#include <cstddef>
#include <cstdint>

#include "base/large_vector.h"

namespace lakelet::csv {

// Numbers, from 1, the distinct pairs of two codes that are not 0.
class PairDictionary {
 public:
  // Replaces each of `first` with the code of its pair.
  void Encode(uint32_t* first, const uint32_t* second, size_t count);

  // One more than the highest code.
  uint32_t End() const { return static_cast<uint32_t>(pairs_.size()); }
  uint32_t First(uint32_t code) const { return static_cast<uint32_t>(pairs_[code] >> 32); }
  uint32_t Second(uint32_t code) const { return static_cast<uint32_t>(pairs_[code]); }

  size_t Bytes() const {
    return (slots_.size() * sizeof(uint32_t)) + (pairs_.size() * sizeof(uint64_t));
  }

 private:
  size_t FirstSlot(uint64_t pair) const;
  size_t Find(uint64_t pair) const;
  uint32_t Add(uint64_t pair, size_t slot);

  int slot_bits_ = 12;
  LargeVector<uint32_t> slots_ = LargeVector<uint32_t>(size_t{1} << slot_bits_);
  LargeVector<uint64_t> pairs_ = {0};
};

}  // namespace lakelet::csv
