#include "base/parallel.h"

#include <gmock/gmock.h>

#include <vector>

#include "support/throws.h"

namespace lakelet {
namespace {

TEST(ParallelFor, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  ParallelFor(visits.size(), 4, [&](size_t index, size_t worker) {
    EXPECT_LT(worker, 4U);
    ++visits[index];
  });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestIndex) {
  const auto fail_from_seven = [](size_t index, size_t) {
    if (index >= 7) throw Error(ErrorKind::kIo, "index {}.", index);
  };
  EXPECT_THAT([&] { ParallelFor(1000, 4, fail_from_seven); }, test::FailsWith("index 7."));
}

}  // namespace
}  // namespace lakelet
