#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lakelet::table {

// How two texts are scored from 0 to 100, as by the library RapidFuzz.
enum class Similarity : uint8_t {
  kRatio,      // the share of characters that are in a longest common subsequence
  kPartial,    // the best ratio of the shorter text and any part of the longer
  kTokenSort,  // the ratio once the words are sorted
  kTokenSet,   // the best ratio among the words they share, with or without those they do not
};

struct Matching {
  Similarity method = Similarity::kRatio;
  double threshold = 0;
  size_t prefix = 0;  // only texts that share this many first characters are compared
  size_t threads = 1;
  std::function<void()> throw_if_interrupted;
};

struct Match {
  size_t left;
  size_t right;
  double score;
};

// The pairs that reach the threshold, in order. If both are the same list, each pair comes once.
std::vector<Match> FindMatches(const std::vector<std::string>& left,
                               const std::vector<std::string>& right, const Matching& matching);

}  // namespace lakelet::table
