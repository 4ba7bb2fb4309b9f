#include "contract/threshold.h"

#include <limits>

namespace lakelet::contract {
namespace {

int64_t SaturatedSum(int64_t left, int64_t right) {
  int64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? std::numeric_limits<int64_t>::max() : sum;
}

}  // namespace

CountRange& CountRange::operator+=(const CountRange& other) {
  least = SaturatedSum(least, other.least);
  most = SaturatedSum(most, other.most);
  return *this;
}

std::optional<bool> Threshold::Accepts(CountRange count, int64_t rows) const {
  const auto measured = [&](int64_t number) {
    const auto value = static_cast<double>(number);
    return is_percent && rows > 0 ? value * 100 / static_cast<double>(rows) : value;
  };
  const auto is_under = [&](double value) { return is_open ? value <= low : value < low; };
  const auto is_over = [&](double value) { return is_open ? value >= high : value > high; };
  const double least = measured(count.least);
  const double most = measured(count.most);
  if (is_under(most) || is_over(least)) return accepts_outside;
  if (!is_under(least) && !is_over(most)) return !accepts_outside;
  return std::nullopt;
}

}  // namespace lakelet::contract
