#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lakelet::spark {

// From 1, by its first three letters in either case. 0 if they are no month's.
int MonthStarting(const char* letters);

// A plain way to write times, such as dd/MM/yyyy HH:mm or MMM d, yyyy h:mm a. Most columns of times
// have one, and are then checked eight bytes at a time.
class TimeLayout {
 public:
  static constexpr int64_t kNoMatch = INT64_MIN;
  static constexpr std::string_view kLetters = "yMdHhmsSa";

  // It has yyyy, MMM, up to six S, a, and one or two of each other letter. Each field comes once at
  // most, and other bytes stand for themselves. Otherwise nothing matches it.
  explicit TimeLayout(std::string_view picture = "");

  // The local time, or kNoMatch, which is also the answer unless the text has from 8 to 32 bytes.
  int64_t Read(std::string_view text) const {
    return text.size() >= least_ && text.size() <= most_ ? Check(text) : kNoMatch;
  }

 private:
  static constexpr size_t kMostBytes = 32;

  // The layout once each number's width is known, so that every byte has a place.
  struct Form {
    explicit Form(std::string_view picture);
    bool Fits(std::string_view text) const;

    size_t size;
    std::array<char, kMostBytes> least{};  // the lowest byte that each place may have
    std::array<char, kMostBytes> slack{};  // 127, less how much higher it may be
    std::array<uint8_t, kLetters.size()> places{};
    std::array<uint8_t, kLetters.size()> widths{};
  };

  int64_t Check(std::string_view text) const;

  std::vector<size_t> loose_;  // the places of the numbers of one or two digits, if each has one
  std::vector<Form> forms_;    // by a bit for each of those that has two, the last lowest
  size_t least_ = SIZE_MAX;    // of the bytes of a text
  size_t most_ = 0;
};

}  // namespace lakelet::spark
