#include "csv/streams.h"

#include <gmock/gmock.h>

#include <vector>

#include "support/throws.h"

namespace lakelet::csv {
namespace {

using namespace std::string_view_literals;

class Repeating final : public Stream {
 public:
  explicit Repeating(std::string_view piece) : piece_(piece) {}

  size_t Read(std::span<char> out) override {
    for (char& byte : out) byte = piece_[given_++ % piece_.size()];
    return out.size();
  }

 private:
  std::string_view piece_;
  size_t given_ = 0;
};

// Threads take turns at a stream, and whichever of them fails first is the one that the user hears.
TEST(StreamsTest, EveryReadAfterAFailureFailsAlike) {
  // One block, which repeats an x 128 KiB times.
  constexpr auto kFrame = "\x28\xB5\x2F\xFD\x00\x38\x03\x00\x10x"sv;
  const auto stream = Unzstd(std::make_unique<Repeating>(kFrame), "a.zst");
  std::vector<char> room(100'000);
  const auto read_all = [&] {
    while (stream->Read(room) > 0) {
    }
  };
  const auto read_once = [&] { stream->Read(room); };
  EXPECT_THAT(read_all, test::FailsWith("more than 2000 times its size"));
  for (int thread = 0; thread < 3; ++thread) {
    EXPECT_THAT(read_once, test::FailsWith("more than 2000 times its size"));
  }
}

}  // namespace
}  // namespace lakelet::csv
