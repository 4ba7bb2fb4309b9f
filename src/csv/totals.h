#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <unordered_map>

#include "base/large_vector.h"
#include "csv/kernels/short_totals.h"
#include "csv/powers_of_ten.h"

// The count, sum, minimum and maximum of one column, for each group, from 1.
namespace lakelet::csv {

class IntegerTotals {
 public:
  struct alignas(32) Totals {
    int64_t sum = 0;  // may have wrapped: see `Sum`
    int64_t count = 0;
    int64_t min = std::numeric_limits<int64_t>::max();
    int64_t max = std::numeric_limits<int64_t>::min();
  };

  // Every group is below `group_end`. Without `with_bounds`, `min` and `max` are not kept.
  // If `are_short`, every value fits 32 bits. Group 0 takes the rows that count for nothing, whose
  // values are 0.
  void Add(const uint32_t* groups, const int64_t* values, size_t count, uint32_t group_end,
           bool with_bounds, bool are_short);

  // The sum in these means nothing.
  Totals Of(uint32_t group) const;
  Int128 Sum(uint32_t group) const;
  double RoundedSum(uint32_t group) const;

  size_t Bytes() const { return (totals_.size() + short_totals_.size()) * sizeof(Totals); }

 private:
  template <bool kBounds>
  void AddEach(const uint32_t* groups, const int64_t* values, size_t count);
  void Wrap(uint32_t group, int64_t value);

  LargeVector<ShortTotals> short_totals_;
  uint64_t short_rows_ = 0;
  LargeVector<Totals> totals_;                   // of all other values
  std::unordered_map<uint32_t, int64_t> wraps_;  // how often a sum has overflowed, less underflowed
};

class DoubleTotals {
 public:
  // As in SQL, NaN is greater than every number.
  struct alignas(32) Totals {
    double sum = 0;
    int64_t count = 0;
    double min = std::numeric_limits<double>::quiet_NaN();
    double max = -std::numeric_limits<double>::infinity();

    void Add(const Totals& other);
  };

  void Add(const uint32_t* groups, const double* values, size_t count, uint32_t group_end,
           bool with_bounds);

  Totals Of(uint32_t group) const { return group < totals_.size() ? totals_[group] : Totals(); }

  size_t Bytes() const { return totals_.size() * sizeof(Totals); }

 private:
  LargeVector<Totals> totals_;
};

}  // namespace lakelet::csv
