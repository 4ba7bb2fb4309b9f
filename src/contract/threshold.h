#pragma once

#include <cstdint>
#include <optional>

namespace lakelet::contract {

// What is known of a count: it lies from `least` to `most`.
struct CountRange {
  int64_t least = 0;
  int64_t most = 0;

  bool IsExact() const { return least == most; }
  CountRange& operator+=(const CountRange& other);
};

// The counts that a rule accepts: those in an interval, or those outside it. By default, zero.
struct Threshold {
  double low = 0;
  double high = 0;
  bool is_open = false;  // the ends are not in the interval
  bool accepts_outside = false;
  bool is_percent = false;  // of the file's rows

  // Returns nothing if some of the possible counts pass and some fail.
  std::optional<bool> Accepts(CountRange count, int64_t rows) const;
};

}  // namespace lakelet::contract
