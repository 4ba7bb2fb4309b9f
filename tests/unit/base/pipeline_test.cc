#include "base/pipeline.h"

#include <gtest/gtest.h>

#include <array>
#include <future>
#include <numeric>
#include <thread>
#include <vector>

#include "support/throws.h"

namespace lakelet {
namespace {

enum class Stage : uint8_t { kNone, kRead, kWork, kWrite };

constexpr size_t kThreads = 4;
constexpr int kFailingPiece = 50;

void Count(int pieces, Stage failing, std::vector<int>& written) {
  std::array<int, kThreads> piece{};
  int next = 0;
  const auto pass = [&](Stage stage, size_t worker) {
    if (stage == failing && piece[worker] == kFailingPiece) throw Error(ErrorKind::kIo, "broke");
    if (piece[worker] % 3 == 0) std::this_thread::yield();
  };
  ParallelPipeline(kThreads, {.read =
                                  [&](size_t worker) {
                                    piece[worker] = next++;
                                    pass(Stage::kRead, worker);
                                    return piece[worker] < pieces;
                                  },
                              .work = [&](size_t worker) { pass(Stage::kWork, worker); },
                              .write =
                                  [&](size_t worker) {
                                    pass(Stage::kWrite, worker);
                                    written.push_back(piece[worker]);
                                  }});
}

std::vector<int> FirstNumbers(size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(PipelineTest, WritesInTheOrderOfReading) {
  for (const int pieces : {0, 1, 2, 3, 300}) {
    std::vector<int> written;
    Count(pieces, Stage::kNone, written);
    EXPECT_EQ(written, FirstNumbers(pieces));
  }
}

TEST(PipelineTest, AFailureLeavesNoGap) {
  for (const Stage stage : {Stage::kRead, Stage::kWork, Stage::kWrite}) {
    std::vector<int> written;
    EXPECT_THAT([&] { Count(300, stage, written); }, test::FailsWith("broke"));
    EXPECT_EQ(written, FirstNumbers(kFailingPiece));
  }
}

TEST(PipelineTest, TheEarliestPieceGivesTheErrorEvenIfItFailsLast) {
  for (int run = 0; run < 20; ++run) {
    int next = 0;
    std::promise<void> second_failed;
    const PipelineStages stages{.read =
                                    [&](size_t /*worker*/) {
                                      if (next++ == 0) return true;
                                      second_failed.set_value();
                                      throw Error(ErrorKind::kIo, "second");
                                    },
                                .work =
                                    [&](size_t /*worker*/) {
                                      second_failed.get_future().wait();
                                      throw Error(ErrorKind::kIo, "first");
                                    },
                                .write = [](size_t /*worker*/) {},
                                .pieces_alone = 0};
    EXPECT_THAT([&] { ParallelPipeline(kThreads, stages); }, test::FailsWith("first"));
  }
}

}  // namespace
}  // namespace lakelet
