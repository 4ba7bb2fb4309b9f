#include "generate/rounded_normal.h"

#include <cmath>
#include <numbers>

namespace lakelet::generate {

RoundedNormal::RoundedNormal(int32_t deviation) {
  constexpr int64_t kWholeSlot = int64_t{1} << 32;
  const int32_t reach = 7 * deviation;  // one draw in 400 billion would lie further out
  const auto chance_above = [&](double x) {
    return std::erfc(x / deviation / std::numbers::sqrt2) / 2;
  };

  std::vector<int64_t> shares;
  std::vector<size_t> rare;
  std::vector<size_t> common;
  for (int32_t value = -reach; value <= reach; ++value) {
    const double chance = chance_above(std::abs(value) - 0.5) - chance_above(std::abs(value) + 0.5);
    shares.push_back(std::llround(chance * ((2 * reach) + 1) * kWholeSlot));
    (shares.back() < kWholeSlot ? rare : common).push_back(slots_.size());
    slots_.push_back({.own_share = 0, .values = {value, value}});
  }

  while (!rare.empty() && !common.empty()) {
    const size_t lender = rare.back();
    const size_t borrower = common.back();
    rare.pop_back();
    slots_[lender].own_share = static_cast<uint32_t>(shares[lender]);
    slots_[lender].values[1] = slots_[borrower].values[0];
    shares[borrower] -= kWholeSlot - shares[lender];
    if (shares[borrower] < kWholeSlot) {
      common.pop_back();
      rare.push_back(borrower);
    }
  }
}

}  // namespace lakelet::generate
