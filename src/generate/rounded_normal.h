#pragma once

#include <cstdint>
#include <vector>

namespace lakelet::generate {

// A normal distribution around zero, rounded to integers. Walker's alias method makes each draw one
// look-up: every value has a slot of equal chance, and lends what it does not need to one other.
class RoundedNormal {
 public:
  explicit RoundedNormal(int32_t deviation);

  int32_t Draw(uint64_t random_bits) const {
    const Slot& slot = slots_[((random_bits >> 32) * slots_.size()) >> 32];
    return slot.values[static_cast<uint32_t>(random_bits) >= slot.own_share ? 1 : 0];
  }

 private:
  struct Slot {
    uint32_t own_share;  // out of 2^32
    int32_t values[2];   // its own, and the other
  };
  std::vector<Slot> slots_;
};

}  // namespace lakelet::generate
