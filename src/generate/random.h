#pragma once

#include <cstdint>

namespace lakelet::generate {

// SplitMix64. Unlike the standard library's distributions, it gives the same numbers everywhere,
// and it can start at any place in its sequence.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t skip = 0) : state_(Mix(seed) + (skip * kStep)) {}

  uint64_t Next() { return Mix(state_ += kStep); }

  uint64_t Below(uint64_t limit) { return (static_cast<__uint128_t>(Next()) * limit) >> 64; }

 private:
  static constexpr uint64_t kStep = 0x9e37'79b9'7f4a'7c15;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace lakelet::generate
