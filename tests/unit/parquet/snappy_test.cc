#include "parquet/snappy.h"

#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <string>

#include "parquet/codec.h"

namespace lakelet::parquet {
namespace {

using namespace std::string_literals;

std::optional<std::string> Unpacked(std::string_view stored, size_t size) {
  std::string out(size, '?');
  return DecompressSnappy(stored, out) ? std::optional(out) : std::nullopt;
}

TEST(Snappy, UndoesTheLibraryAtEveryPeriodOfRepetition) {
  std::mt19937 random(1);
  std::string scratch;
  for (size_t period = 1; period < 3000; period += 1 + (period / 70 * 300)) {
    std::string text;
    for (const size_t size = random() % 9000; text.size() < size;) {
      const bool repeats = text.size() >= period && random() % (4 + (text.size() / 50)) != 0;
      text += repeats ? text[text.size() - period] : static_cast<char>(random());
    }
    EXPECT_EQ(Unpacked(Compress(Codec::kSnappy, text, scratch), text.size()), text) << period;
  }
}

TEST(Snappy, TakesElementsThatTheLibraryDoesNotWrite) {
  EXPECT_EQ(Unpacked("\x05\xFC\x01\0\0\0xy\x0B\x02\0\0\0"s, 5), "xyxyx");
}

TEST(Snappy, RefusesWhatDoesNotFit) {
  EXPECT_FALSE(Unpacked("", 0));
  EXPECT_FALSE(Unpacked("\x02\x04xy", 3));
  EXPECT_FALSE(Unpacked("\x03\x04xy", 3));
  EXPECT_FALSE(Unpacked("\x03\x08xy", 3));
  EXPECT_FALSE(Unpacked("\x06\x04xy\x01", 6));
  EXPECT_FALSE(Unpacked("\x06\x04xy\x01\0"s, 6));
  EXPECT_FALSE(Unpacked("\x06\x04xy\x01\x03", 6));
  EXPECT_FALSE(Unpacked("\x05\x04xy\x01\x02", 5));
}

}  // namespace
}  // namespace lakelet::parquet
