#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lakelet::spark {

// A way to write times in which every digit has a fixed place, such as dd/MM/yyyy HH:mm. Most
// columns of times have one, and are then checked eight bytes at a time.
class DigitLayout {
 public:
  static constexpr int64_t kNoMatch = INT64_MIN;

  // It has yyyy, MM, dd, HH, mm, ss and up to six S, each once at most, and other bytes that stand
  // for themselves. Otherwise, or if it has not from 8 to 32 bytes, nothing matches it.
  explicit DigitLayout(std::string_view picture = "");

  // The local time, or kNoMatch.
  int64_t Read(std::string_view text) const {
    return text.size() == size_ ? Check(text) : kNoMatch;
  }

 private:
  static constexpr size_t kMostBytes = 32;
  static constexpr std::string_view kLetters = "yMdHmsS";

  int64_t Check(std::string_view text) const;

  size_t size_ = SIZE_MAX;
  std::array<char, kMostBytes> least_{};  // the lowest byte that each place may have
  std::array<char, kMostBytes> slack_{};  // 127, less how much higher it may be
  std::array<uint8_t, kLetters.size()> places_{};
  std::array<uint8_t, kLetters.size()> widths_{};
};

}  // namespace lakelet::spark
