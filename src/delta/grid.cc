#include "delta/grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace lakelet::delta {
namespace {

constexpr int kRankBits = 16;
constexpr size_t kMostQuantiles = (size_t{1} << kRankBits) - 1;
constexpr size_t kFewestQuantiles = 1023;
constexpr size_t kQuantilesPerGroup = 16;
constexpr size_t kMostGroups = size_t{1} << 20;

size_t RowsOf(const Grid::Column& column) {
  return std::visit([](const auto& values) { return values.size(); }, column);
}

template <class Stored, class Value>
std::vector<Stored> Quantiles(std::vector<Value> values, size_t count) {
  std::ranges::sort(values);
  std::vector<Stored> quantiles;
  count = std::min(count, values.size());
  for (size_t i = 1; i <= count; ++i) {
    quantiles.emplace_back(values[i * values.size() / (count + 1)]);
  }
  return quantiles;
}

// For each value, how many of the sorted `bounds` are at or below it. All the searches take each
// step together and without a branch, so that they overlap in the processor.
template <class Bound, class Value>
void UpperBounds(const std::vector<Bound>& bounds, std::span<const Value> values, uint32_t* out) {
  std::fill_n(out, values.size(), 0);
  for (auto left = static_cast<uint32_t>(bounds.size() + 1); left > 1; left -= left / 2) {
    const uint32_t half = left / 2;
    for (size_t i = 0; i < values.size(); ++i) {
      out[i] += half * static_cast<uint32_t>(bounds[out[i] + half - 1] <= values[i]);
    }
  }
}

// The curve takes one bit from each column in turn, from the top.
std::vector<uint32_t> CurveTable(size_t ranks, size_t column, size_t columns, int curve_bits) {
  std::vector<uint32_t> table(ranks);
  for (size_t rank = 0; rank < ranks; ++rank) {
    const size_t scaled = (rank << kRankBits) / ranks;
    int place = curve_bits - 1 - static_cast<int>(column);
    for (int bit = kRankBits - 1; bit >= 0 && place >= 0; --bit) {
      table[rank] |= static_cast<uint32_t>((scaled >> bit) & 1) << place;
      place -= static_cast<int>(columns);
    }
  }
  return table;
}

}  // namespace

Grid::Grid(const std::vector<Column>& sample, size_t files, size_t groups_per_file) {
  const size_t rows = RowsOf(sample.front());
  const size_t most = std::clamp<size_t>(rows, 1, kMostGroups);
  files = std::clamp<size_t>(files, 1, most);
  groups_per_file_ = static_cast<uint32_t>(std::clamp<size_t>(groups_per_file, 1, most / files));
  const size_t groups = files * groups_per_file_;
  curve_bits_ = 32 - static_cast<int>(std::bit_width(groups));

  const size_t count = std::clamp(groups * kQuantilesPerGroup, kFewestQuantiles, kMostQuantiles);
  for (const Column& column : sample) {
    Axis axis{.curve =
                  CurveTable(std::min(count, rows) + 1, axes_.size(), sample.size(), curve_bits_)};
    if (const auto* numbers = std::get_if<0>(&column)) {
      axis.quantiles = Quantiles<double>(*numbers, count);
    } else {
      axis.quantiles = Quantiles<std::string>(std::get<1>(column), count);
    }
    axes_.push_back(std::move(axis));
  }
  std::vector<uint32_t> all(rows);
  std::iota(all.begin(), all.end(), 0);
  Cut(RanksOf(sample), {.rows = all, .cells = files});
}

Grid::Ranks Grid::RanksOf(const std::vector<Column>& rows) const {
  Ranks ranks(axes_.size(), std::vector<uint32_t>(RowsOf(rows.front())));
  for (size_t i = 0; i < axes_.size(); ++i) {
    if (const auto* numbers = std::get_if<0>(&rows[i])) {
      UpperBounds(std::get<0>(axes_[i].quantiles), std::span(*numbers), ranks[i].data());
    } else {
      UpperBounds(std::get<1>(axes_[i].quantiles), std::span(std::get<1>(rows[i])),
                  ranks[i].data());
    }
  }
  return ranks;
}

// The next columns break ties, so that a column with few values still gives slabs of equal size.
uint64_t Grid::CutKey(const Ranks& ranks, size_t column, size_t row) {
  uint64_t key = 0;
  for (size_t i = std::min<size_t>(ranks.size(), 64 / kRankBits); i > 0; --i) {
    key = (key << kRankBits) | ranks[column][row];
    column = column + 1 == ranks.size() ? 0 : column + 1;
  }
  return key;
}

uint32_t Grid::Cut(const Ranks& ranks, Part part) {
  if (part.cells == 1 && !part.is_in_file)
    part = {part.rows, groups_per_file_, true, 0, part.first_group};
  const auto index = static_cast<uint32_t>(nodes_.size());
  nodes_.push_back({.group = part.first_group});
  if (part.cells == 1) return index;

  // The first column gets the most cuts between files, and so the last gets the most within one.
  const size_t columns_left = axes_.size() - part.depth;
  Node node{.column = part.is_in_file ? columns_left - 1 : part.depth};
  const double even = std::pow(part.cells, 1.0 / static_cast<double>(columns_left));
  const size_t slabs = std::max<size_t>(std::lround(even), 2);
  const auto key_of = [&](uint32_t row) { return CutKey(ranks, node.column, row); };
  std::ranges::sort(part.rows, {}, key_of);

  auto first_row = part.rows.begin();
  for (size_t slab = 0; slab < slabs; ++slab) {
    const size_t first_cell = part.cells * slab / slabs;
    const size_t end_cell = part.cells * (slab + 1) / slabs;
    auto end_row = part.rows.end();
    if (slab + 1 < slabs) {
      const size_t quantile = part.rows.size() * end_cell / part.cells;
      node.bounds.push_back(part.rows.empty() ? 0 : key_of(part.rows[quantile]));
      end_row = std::ranges::lower_bound(first_row, end_row, node.bounds.back(), {}, key_of);
    }
    const size_t groups_before = first_cell * (part.is_in_file ? 1 : groups_per_file_);
    node.children.push_back(Cut(ranks, {{first_row, end_row},
                                        end_cell - first_cell,
                                        part.is_in_file,
                                        part.depth + 1,
                                        static_cast<uint32_t>(part.first_group + groups_before)}));
    first_row = end_row;
  }
  nodes_[index] = std::move(node);
  return index;
}

void Grid::Keys(const std::vector<Column>& rows, std::span<uint32_t> keys) const {
  const Ranks ranks = RanksOf(rows);
  // Each row holds its node, and all go down a level together.
  std::ranges::fill(keys, 0);
  for (bool moved = true; std::exchange(moved, false);) {
    for (size_t row = 0; row < keys.size(); ++row) {
      const Node& node = nodes_[keys[row]];
      if (node.children.empty()) continue;
      const uint64_t key = CutKey(ranks, node.column, row);
      uint32_t child = 0;
      UpperBounds(node.bounds, std::span(&key, 1), &child);
      keys[row] = node.children[child];
      moved = true;
    }
  }
  for (uint32_t& key : keys) key = nodes_[key].group << curve_bits_;
  for (size_t i = 0; i < axes_.size(); ++i) {
    for (size_t row = 0; row < keys.size(); ++row) keys[row] |= axes_[i].curve[ranks[i][row]];
  }
}

}  // namespace lakelet::delta
