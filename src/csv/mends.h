#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "csv/input.h"

namespace lakelet::csv {

// Something done to a line so that it fits its table.
enum class Mend : uint8_t { kPadded, kSkippedEmpty, kKeptQuotes, kDroppedFields };

// How many lines were mended in each way, and where the first few are.
class Mends {
 public:
  void Add(Mend mend, uint64_t offset);
  // Adds those of `other`, whose offsets count from `base`.
  void Merge(const Mends& other, uint64_t base);

  bool Empty() const { return is_empty_; }

  // A notice for each kind. This reads the file, to count its lines.
  std::vector<std::string> Describe(const Input& input) const;

 private:
  struct Tally {
    uint64_t count = 0;
    std::vector<uint64_t> first_offsets;
  };

  std::array<Tally, 4> tallies_;
  bool is_empty_ = true;
};

}  // namespace lakelet::csv
