#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "delta/definition.h"
#include "delta/scalar.h"

// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#per-file-statistics
namespace lakelet::delta {

// A field that is not a struct, reached through structs alone.
struct Leaf {
  ColumnPath path;  // physical names
  const Field* field = nullptr;
};

// What is known of one leaf in one file. Anything may be missing.
struct ColumnStats {
  std::optional<Scalar> min;
  std::optional<Scalar> max;
  std::optional<int64_t> nulls;
};

struct FileStats {
  std::optional<int64_t> rows;       // deleted rows included
  std::vector<ColumnStats> columns;  // one for each leaf asked for
};

// Null unless the logical path leads through structs to a leaf.
std::optional<Leaf> FindLeaf(const Type& schema, const ColumnPath& path);

// The leaves for which a writer records statistics. They point into `table`.
std::vector<Leaf> StatsLeaves(const Definition& table, const std::vector<ColumnPath>& clustering);

// Bounds come back as they were stored. What cannot be read is missing.
FileStats ParseStats(const std::string& json, const std::vector<Leaf>& leaves);

// Takes true bounds, and cuts strings and timestamps as Spark does. Leaves must be in schema order.
std::string StatsJson(const FileStats& stats, const std::vector<Leaf>& leaves);

// The statistics of a file that has been given a deletion vector.
std::string LoosenStats(const std::string& json, int64_t rows);

// Turns JSON that was made from a checkpoint's `stats_parsed`, with every bound as a string, into
// what any reader takes.
std::string NormalizeStats(const std::string& json, const Definition& table);

// The rows that a file has, deleted ones included, if the log says.
std::optional<int64_t> PhysicalRows(const DataFile& file);

}  // namespace lakelet::delta
