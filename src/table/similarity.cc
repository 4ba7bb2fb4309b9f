#include "table/similarity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <unordered_map>

#include "base/parallel.h"
#include "render/unicode.h"

namespace lakelet::table {
namespace {

using Text = std::u32string;
using TextView = std::u32string_view;
using Words = std::vector<Text>;

// Finds the length of a longest common subsequence with one text, 64 of its characters at a time,
// by the method of Hyyrö.
class Pattern {
 public:
  explicit Pattern(TextView text)
      : size_(text.size()), blocks_((size_ + 63) / 64), small_(kSmall * blocks_), state_(blocks_) {
    for (size_t at = 0; at < size_; ++at) {
      uint64_t* places = text[at] < kSmall
                             ? &small_[text[at] * blocks_]
                             : large_.try_emplace(text[at], blocks_).first->second.data();
      places[at / 64] |= uint64_t{1} << (at % 64);
    }
  }

  double Ratio(TextView other) {
    if (size_ == 0) return other.empty() ? 100 : 0;
    std::ranges::fill(state_, ~uint64_t{0});
    for (const char32_t character : other) {
      const uint64_t* places = PlacesOf(character);
      uint64_t carry = 0;
      for (size_t block = 0; places != nullptr && block < blocks_; ++block) {
        const uint64_t before = state_[block];
        const uint64_t matched = before & places[block];
        const uint64_t sum = before + matched + carry;
        carry = sum < before || (carry != 0 && sum == before) ? 1 : 0;
        state_[block] = sum | (before - matched);
      }
    }
    int common = 0;
    for (const uint64_t block : state_) common += std::popcount(~block);
    return 200.0 * common / static_cast<double>(size_ + other.size());
  }

 private:
  static constexpr char32_t kSmall = 256;

  const uint64_t* PlacesOf(char32_t character) const {
    if (character < kSmall) return &small_[character * blocks_];
    const auto found = large_.find(character);
    return found == large_.end() ? nullptr : found->second.data();
  }

  size_t size_;
  size_t blocks_;
  std::vector<uint64_t> small_;
  std::unordered_map<char32_t, std::vector<uint64_t>> large_;
  std::vector<uint64_t> state_;
};

Text Joined(const Words& words) {
  Text text;
  for (const Text& word : words) text.append(text.empty() ? U"" : U" ").append(word);
  return text;
}

struct Prepared {
  Prepared(std::string_view utf8, const Matching& matching) {
    for (render::Character next{}; !utf8.empty(); utf8.remove_prefix(next.size)) {
      next = render::FirstCharacter(utf8);
      text += next.code;
    }
    prefix = text.substr(0, matching.prefix);
    if (matching.method < Similarity::kTokenSort) return;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find_first_of(U" \t\n\v\f\r\u00a0", start), text.size());
      if (end > start) words.push_back(text.substr(start, end - start));
    }
    std::ranges::sort(words);
    text = Joined(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
  }

  Text text;
  Text prefix;
  Words words;  // sorted, each once
};

// The window may hang over either end of the longer text.
double Slide(Pattern& pattern, size_t size, TextView longer) {
  double best = size == 0 && longer.empty() ? 100 : 0;
  for (size_t end = 1; size > 0 && end < longer.size() + size; ++end) {
    const size_t start = end - std::min(end, size);
    best = std::max(best, pattern.Ratio(longer.substr(start, end - start)));
  }
  return best;
}

double PartialRatio(Pattern& pattern, TextView left, TextView right) {
  const double best = left.size() <= right.size() ? Slide(pattern, left.size(), right) : 0;
  if (left.size() < right.size()) return best;
  Pattern other(right);
  return std::max(best, Slide(other, right.size(), left));
}

double TokenSetRatio(const Words& left, const Words& right) {
  if (left.empty() || right.empty()) return 0;
  Words shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  std::array<Words, 2> sides = {shared, shared};
  std::ranges::set_difference(left, right, std::back_inserter(sides[0]));
  std::ranges::set_difference(right, left, std::back_inserter(sides[1]));
  Pattern common(Joined(shared));
  const Text first = Joined(sides[0]);
  const Text second = Joined(sides[1]);
  return std::max({Pattern(first).Ratio(second), common.Ratio(first), common.Ratio(second)});
}

double Score(Pattern& pattern, const Prepared& left, const Prepared& right,
             const Matching& matching) {
  if (matching.method == Similarity::kPartial) return PartialRatio(pattern, left.text, right.text);
  if (matching.method == Similarity::kTokenSet) return TokenSetRatio(left.words, right.words);
  const auto shorter = static_cast<double>(std::min(left.text.size(), right.text.size()));
  const auto both = static_cast<double>(left.text.size() + right.text.size());
  return 200 * shorter < matching.threshold * both ? -1 : pattern.Ratio(right.text);
}

}  // namespace

std::vector<Match> FindMatches(const std::vector<std::string>& left,
                               const std::vector<std::string>& right, const Matching& matching) {
  std::vector<Prepared> others;
  std::map<Text, std::vector<size_t>> by_prefix;
  for (const std::string& text : right) {
    others.emplace_back(text, matching);
    by_prefix[others.back().prefix].push_back(others.size() - 1);
  }
  std::vector<std::vector<Match>> found(left.size());
  ParallelFor(left.size(), matching.threads, [&](size_t index, size_t /*worker*/) {
    matching.throw_if_interrupted();
    const Prepared one(left[index], matching);
    const auto candidates = by_prefix.find(one.prefix);
    if (candidates == by_prefix.end()) return;
    Pattern pattern(one.text);
    for (const size_t other : candidates->second) {
      if (&left == &right && other <= index) continue;
      const double score = Score(pattern, one, others[other], matching);
      if (score >= matching.threshold) found[index].push_back({index, other, score});
    }
  });
  std::vector<Match> matches;
  for (const auto& some : found) matches.insert(matches.end(), some.begin(), some.end());
  return matches;
}

}  // namespace lakelet::table
