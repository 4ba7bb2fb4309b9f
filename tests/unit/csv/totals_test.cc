#include "csv/totals.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>

#include "each_target.h"

namespace lakelet::csv {
namespace {

TEST(IntegerTotals, JoinShortAndLongValues) {
  ForEachTarget([] {
    std::mt19937_64 random(8);
    for (const uint32_t group_end : {2, 3, 500}) {
      IntegerTotals totals;
      std::vector<std::vector<int64_t>> model(group_end);
      for (int batch = 0; batch < 4; ++batch) {
        const bool are_short = batch != 2;
        std::vector<uint32_t> groups(300);
        std::vector<int64_t> values(groups.size());
        for (size_t row = 0; row < groups.size(); ++row) {
          groups[row] = random() % group_end;
          if (groups[row] == 0) continue;
          values[row] = static_cast<int64_t>(random()) >> (are_short ? 32 : random() % 64);
          model[groups[row]].push_back(values[row]);
        }
        totals.Add(groups.data(), values.data(), groups.size(), group_end, true, are_short);
        for (uint32_t group = 1; group < group_end; ++group) {
          Int128 sum = 0;
          for (const int64_t value : model[group]) sum += value;
          ASSERT_TRUE(totals.Sum(group) == sum);
          ASSERT_EQ(totals.Of(group).count, std::ssize(model[group]));
          if (model[group].empty()) continue;
          ASSERT_EQ(totals.Of(group).min, std::ranges::min(model[group]));
          ASSERT_EQ(totals.Of(group).max, std::ranges::max(model[group]));
        }
      }
    }
  });
}

}  // namespace
}  // namespace lakelet::csv
