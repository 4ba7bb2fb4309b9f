#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lakelet::delta {

// The order behind ZORDER BY and CLUSTER BY.
//
// A plain Z-order curve, cut into files of equal size, gives files that straddle the curve's jumps
// and so overlap. The grid cuts first: into slabs by the first column, each slab by the next, and
// so on, at the quantiles of a sample, until a cell is one file. It cuts each file into row groups
// likewise, and only within a row group follows the curve.
class Grid {
 public:
  // One column of some rows. Numbers are never NaN.
  using Column = std::variant<std::vector<double>, std::vector<std::string_view>>;

  // There are fewer files if the sample has too few rows for them.
  Grid(const std::vector<Column>& sample, size_t files, size_t groups_per_file);

  // Writes a key for each row. Rows in the order of their keys come file by file, and row group by
  // row group. Callable from many threads at once.
  void Keys(const std::vector<Column>& rows, std::span<uint32_t> keys) const;

  uint32_t GroupOf(uint32_t key) const { return key >> curve_bits_; }
  uint32_t FileOf(uint32_t key) const { return GroupOf(key) / groups_per_file_; }

 private:
  // For each column and row, how many quantiles the value reaches. This removes type and skew.
  using Ranks = std::vector<std::vector<uint32_t>>;

  struct Axis {
    std::variant<std::vector<double>, std::vector<std::string>> quantiles;
    std::vector<uint32_t> curve;  // each rank's bits, spread to their places in a key
  };

  // A cut across one column, or with no children a row group.
  struct Node {
    size_t column = 0;
    std::vector<uint64_t> bounds;  // the least CutKey of each child but the first
    std::vector<uint32_t> children;
    uint32_t group = 0;
  };

  struct Part {
    std::span<uint32_t> rows;  // of the sample
    size_t cells = 1;          // to cut it into
    bool is_in_file = false;   // whether those are row groups
    size_t depth = 0;          // the columns that have been cut across
    uint32_t first_group = 0;
  };

  Ranks RanksOf(const std::vector<Column>& rows) const;
  static uint64_t CutKey(const Ranks& ranks, size_t column, size_t row);
  uint32_t Cut(const Ranks& ranks, Part part);

  std::vector<Axis> axes_;
  std::vector<Node> nodes_;  // the root first
  uint32_t groups_per_file_ = 1;
  int curve_bits_ = 0;
};

}  // namespace lakelet::delta
