#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

namespace lakelet::fuzz {

// Damages inputs at random. The same seed gives the same damage.
class Mutator {
 public:
  explicit Mutator(uint64_t seed) : random_(seed) {}

  size_t Below(size_t count) { return count == 0 ? 0 : random_() % count; }

  // Makes a few changes, some of them with bytes from `donor`.
  void Mutate(std::string& input, const std::string& donor);

 private:
  void MutateOnce(std::string& input, const std::string& donor);

  std::mt19937_64 random_;
};

}  // namespace lakelet::fuzz
