#pragma once

#include <algorithm>
#include <bit>

#include "spark/functions/term.h"
#include "spark/short_numbers.h"

namespace lakelet::spark {

inline constexpr unsigned kQuick = kBatch | kWords;

inline double RealOfWord(int64_t word) {
  return std::bit_cast<double>(word);
}

// A kernel with the traits kQuick, for work so small that making Datums would be most of it.
//
// A word is a whole number of 64 bits, or the bits of a double. `usual(row)` makes a function from
// the words of the first two arguments to the word of the result, or to kNotShort if the row is for
// `general`. Neither step may throw, and `usual` may read no number of the row that can vary.
//
// The engine may fill `row.words` with `row.count` first words and as many second ones, and give
// just one row's arguments. The results then replace the first words, and the kernel returns
// whether every row had one.
template <auto usual, Kernel general>
[[gnu::flatten]] Datum Quick(Row& row) {
  if (!row.words.empty()) {
    const auto compute = usual(row);
    int64_t* words = row.words.data();
    for (size_t i = 0, count = row.count; i < count; ++i) {
      words[i] = compute(words[i], words[count + i]);
      if (words[i] == kNotShort) return false;
    }
    return true;
  }
  return ForEachRow(row, [](Row& one) -> Datum {
    const auto is_word = [](const Datum& value) {
      return value.Kind() != Datum::Form::kWhole || FitsBits(value.Whole(), 64);
    };
    const Datum& second = one[std::min<size_t>(one.Count() - 1, 1)];
    const int64_t word =
        is_word(one[0]) && is_word(second) ? usual(one)(one.Long(0), second.Long()) : kNotShort;
    if (word == kNotShort) return general(one);
    return one.result.IsFloating() ? Datum(RealOfWord(word)) : word;
  });
}

}  // namespace lakelet::spark
