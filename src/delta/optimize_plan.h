#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "delta/snapshot.h"

// Chooses the files that OPTIMIZE and REORG rewrite. The host moves the rows.
namespace lakelet::delta {

struct OptimizePlan {
  // Each is files of one partition, oldest first, whose rows go to new files together.
  std::vector<Files> rewrites;
  std::vector<ColumnPath> order_by;  // logical names; if empty, the rows keep their order
  bool clusters = false;             // whether those are the table's clustering columns
  int64_t target_bytes = 0;
  Files considered;
  int64_t partitions = 0;  // that have a rewrite

  Files Inputs() const;
  std::vector<std::string> OrderNames() const;

  // Marks the new files of one rewrite, so that the next plan can leave them alone.
  void Tag(std::vector<DataFile>& files) const;
};

// The live files by partition, oldest first within each.
std::vector<Files> SplitByPartition(const Snapshot& snapshot);

// Merges small files, in the partitions that have at least `fewest` of them. With two, it also
// rewrites files for their deleted rows.
OptimizePlan PlanCompaction(const Snapshot& snapshot, const std::vector<Files>& partitions,
                            size_t fewest = 2);

// Rewrites each file that has deleted rows, or for which `is_stale` holds.
OptimizePlan PlanPurge(const Snapshot& snapshot, const std::vector<Files>& partitions,
                       const std::function<bool(const DataFile&)>& is_stale);

// Orders rows by the `zorder` columns, or else by the table's clustering columns, in rewrites of
// about `most_bytes` at most. `full` also takes files that are clustered in another way. Throws if
// the table cannot be ordered so.
OptimizePlan PlanOrdering(const Snapshot& snapshot, const std::vector<Files>& partitions,
                          const std::vector<ColumnPath>& zorder, bool full, int64_t most_bytes);

// Files that were ordered together form a cube. Empty for a file that is in none.
std::string CubeOf(const DataFile& file);

// The size of a file, less the share of its deleted rows.
int64_t LiveBytes(const DataFile& file);

// The names that users know for a path of physical ones.
ColumnPath LogicalPath(const Type& schema, const ColumnPath& physical);

}  // namespace lakelet::delta
