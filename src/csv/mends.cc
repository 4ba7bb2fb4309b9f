#include "csv/mends.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace lakelet::csv {
namespace {

constexpr size_t kLinesNamed = 5;

// In the order of `Mend`. Each takes the lines.
constexpr std::array kNotices = {
    "too few columns in {}: filled with NULL. Pass null_padding=false to refuse short lines",
    "nothing but separators in {}: skipped. Pass skip_empty_rows=false to read rows of NULLs",
    "quotes that do not pair up in {}: kept as text. Pass strict_mode=true to refuse them",
    "too many columns in {}: strict_mode=false dropped the extra ones"};

}  // namespace

void Mends::Add(Mend mend, uint64_t offset) {
  Tally& tally = tallies_[static_cast<size_t>(mend)];
  if (++tally.count <= kLinesNamed) tally.first_offsets.push_back(offset);
  is_empty_ = false;
}

void Mends::Merge(const Mends& other, uint64_t base) {
  is_empty_ &= other.is_empty_;
  for (size_t kind = 0; kind < tallies_.size(); ++kind) {
    std::vector<uint64_t>& offsets = tallies_[kind].first_offsets;
    tallies_[kind].count += other.tallies_[kind].count;
    for (const uint64_t offset : other.tallies_[kind].first_offsets)
      offsets.push_back(base + offset);
    std::ranges::sort(offsets);
    offsets.resize(std::min(offsets.size(), kLinesNamed));
  }
}

std::vector<std::string> Mends::Describe(const Input& input) const {
  std::vector<std::string> notices;
  for (size_t kind = 0; kind < tallies_.size(); ++kind) {
    const auto& [count, offsets] = tallies_[kind];
    if (count == 0) continue;
    std::string lines =
        fmt::format("line{} {}", count > 1 ? "s" : "", fmt::join(input.LinesAt(offsets), ", "));
    if (count > offsets.size()) lines += fmt::format(" and {} more", count - offsets.size());
    notices.push_back(fmt::format(fmt::runtime(kNotices[kind]), lines));
  }
  return notices;
}

}  // namespace lakelet::csv
