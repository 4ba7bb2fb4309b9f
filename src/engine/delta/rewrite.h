#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "delta/optimize_plan.h"
#include "engine/delta/file_rows.h"
#include "engine/delta/file_writer.h"

// Moves the rows of one rewrite of an OptimizePlan to new files.
namespace lakelet::engine {

inline constexpr int64_t kRewriteGroupRows = 122'880;

// What the rewrites of one statement share.
struct RewriteJob {
  ClientContext& context;
  delta::Transaction& transaction;
  const delta::OptimizePlan& plan;
  const FileWriter& layout;
  uint64_t group_bytes = 0;  // the most that a row group may take in memory
  // Told of work done, in rows. Each row is told once in all, in shares. Throws if interrupted.
  std::function<void(double)> advance;

  // The columns of a new file.
  Projection StoredColumns() const;
};

// Neighbouring files that fill about one row group, or a single larger file.
struct Slice {
  delta::Files files;
  int64_t rows = 0;  // live ones, as is the share of the bytes
  int64_t bytes = 0;
};

// The new files of one rewrite, which are written one after the other.
class NewFiles {
 public:
  NewFiles(const RewriteJob& job, delta::PartitionValues values)
      : job_(job), values_(std::move(values)) {}

  // Returns the size of the file, which it begins if need be.
  uint64_t Append(const EncodedRowGroup& rows);
  void EndFile();

  std::vector<delta::DataFile> Finish();

 private:
  const RewriteJob& job_;
  const delta::PartitionValues values_;
  std::vector<delta::DataFile> actions_;
  std::optional<ParquetFile> file_;
};

// The rows keep their order.
void Compact(const RewriteJob& job, const std::vector<Slice>& slices, size_t threads,
             NewFiles& files);

// The rows take the order of the plan's columns.
void Reorder(const RewriteJob& job, const std::vector<Slice>& slices, size_t threads,
             NewFiles& files);

// Carries out a plan in parallel and within the memory limit, and stages it. Throws, having staged
// nothing, unless the new files have exactly as many rows as the old.
void StageRewrites(ClientContext& context, delta::Transaction& transaction,
                   const delta::OptimizePlan& plan);

}  // namespace lakelet::engine
