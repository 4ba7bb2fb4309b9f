#include "delta/optimize_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/uuid.h"
#include "delta/skipping.h"
#include "delta/upkeep_settings.h"

namespace lakelet::delta {
namespace {

// Spark's tags, so that each engine knows the other's work.
constexpr const char* kCubeTag = "ZCUBE_ID";
constexpr const char* kColumnsTag = "ZCUBE_ZORDER_BY";
constexpr const char* kTargetTag = "OPTIMIZE_TARGET_SIZE";
constexpr std::string_view kProvider = "liquid";

// A large file is rewritten for the sake of its deleted rows only past this share.
constexpr double kMostDeleted = 0.05;

// New rows are not merged into a cube of this size, so the work does not grow with the table.
constexpr int64_t kStableCubeBytes = int64_t{8} << 30;

std::string TagOf(const DataFile& file, const char* name) {
  return file.tags.empty() ? "" : JsonText(file.tags, fmt::format("/{}", name)).value_or("");
}

double DeletedShare(const DataFile& file) {
  if (!file.deletion_vector) return 0;
  const int64_t rows = std::max(PhysicalRows(file).value_or(0), file.DeletedRows());
  return rows <= 0 ? 1 : static_cast<double>(file.DeletedRows()) / static_cast<double>(rows);
}

std::map<std::string, Files> Cubes(const Files& files) {
  std::map<std::string, Files> cubes;
  for (const FilePtr& file : files) cubes[CubeOf(*file)].push_back(file);
  return cubes;
}

// `choose` gives the files of a partition that are to be rewritten.
OptimizePlan PlanEach(const Snapshot& snapshot, const std::vector<Files>& partitions,
                      const std::function<Files(const Files&)>& choose) {
  OptimizePlan plan{.target_bytes = TargetFileBytes(*snapshot.definition)};
  for (const Files& partition : partitions) {
    plan.considered.insert(plan.considered.end(), partition.begin(), partition.end());
    if (Files chosen = choose(partition); !chosen.empty()) {
      plan.rewrites.push_back(std::move(chosen));
    }
  }
  plan.partitions = std::ssize(plan.rewrites);
  return plan;
}

void CheckOrderable(const Snapshot& snapshot, const ColumnPath& column) {
  const Definition& table = *snapshot.definition;
  const std::string name = fmt::to_string(fmt::join(column, "."));
  const Field* field = FindField(table.schema, column);
  if (field == nullptr) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST] The table has no column '{}' to order by. "
                "It has: {}",
                name, fmt::join(std::views::transform(table.schema.fields, &Field::name), ", "));
  }
  if (table.IsPartitionColumn(column.front())) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_ZORDERING_ON_PARTITION_COLUMN] '{}' is a partition column, so its files "
                "are skipped already. Order by other columns",
                name);
  }
  const std::vector<Leaf> leaves = StatsLeaves(table, snapshot.ClusteringColumns());
  const TypeId type = field->type.id;
  if (field->type.IsNested() || type == TypeId::kVariant || type == TypeId::kVoid ||
      std::ranges::count(leaves, field, &Leaf::field) == 0) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS] The column '{}' has no statistics, so "
                "ordering by it would skip no file. Choose a column of a simple type, and list it "
                "in the property {}",
                name, property::kStatsColumns);
  }
}

std::vector<ColumnPath> OrderOf(const Snapshot& snapshot, const std::vector<ColumnPath>& zorder,
                                bool full) {
  const Type& schema = snapshot.definition->schema;
  std::vector<ColumnPath> physical = snapshot.ClusteringColumns();
  if (!zorder.empty() && !physical.empty()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CLUSTERING_WITH_ZORDER_BY] The table is clustered, so OPTIMIZE orders it "
                "without ZORDER BY. ALTER TABLE ... CLUSTER BY changes its columns");
  }
  if (full && physical.empty()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_OPTIMIZE_FULL_NOT_SUPPORTED] OPTIMIZE FULL is for a table with CLUSTER BY "
                "columns, and this has none. Leave out FULL");
  }
  std::vector<ColumnPath> order;
  for (const ColumnPath& column : zorder) {
    CheckOrderable(snapshot, column);
    physical.push_back(FindLeaf(schema, column).value_or(Leaf()).path);
  }
  for (const ColumnPath& column : physical) {
    const ColumnPath logical = LogicalPath(schema, column);
    CheckOrderable(snapshot, logical);
    if (std::ranges::count(order, logical) == 0) order.push_back(logical);
  }
  return order;
}

// Empty unless something is not in order yet.
Files ChooseUnordered(const Files& partition, const OptimizePlan& plan, bool full) {
  const std::vector<std::string> columns = JsonElements(JsonList(plan.OrderNames()));
  std::map<std::string, int64_t> cube_bytes;
  for (const auto& [id, files] : Cubes(partition)) cube_bytes[id] = TotalSize(files);
  Files chosen;
  bool anything_new = false;
  for (const FilePtr& file : partition) {
    const std::string& provider = file->clustering_provider;
    const std::string cube = CubeOf(*file);
    const bool ordered = !cube.empty() && JsonElements(TagOf(*file, kColumnsTag)) == columns &&
                         (!plan.clusters || provider == kProvider);
    if (!ordered && !provider.empty() && plan.clusters && !full) continue;
    const bool in_place = ordered && DeletedShare(*file) <= kMostDeleted;
    if (in_place && cube_bytes[cube] >= kStableCubeBytes) continue;
    const std::string target = TagOf(*file, kTargetTag);
    const bool resized = !target.empty() && target != std::to_string(plan.target_bytes);
    anything_new = anything_new || !in_place || resized;
    chosen.push_back(file);
  }
  return anything_new ? chosen : Files();
}

// Into the fewest runs of about equal size.
void SplitBySize(const Files& files, int64_t most_bytes, std::vector<Files>& runs) {
  const int64_t total = std::max<int64_t>(TotalSize(files), 1);
  const int64_t each = total / (((total - 1) / most_bytes) + 1);
  int64_t bytes = INT64_MAX;
  for (const FilePtr& file : files) {
    if (bytes > each) {
      runs.emplace_back();
      bytes = 0;
    }
    runs.back().push_back(file);
    bytes += file->size;
  }
}

}  // namespace

Files OptimizePlan::Inputs() const {
  Files inputs;
  for (const Files& files : rewrites) inputs.insert(inputs.end(), files.begin(), files.end());
  return inputs;
}

std::vector<std::string> OptimizePlan::OrderNames() const {
  std::vector<std::string> names;
  for (const ColumnPath& path : order_by) names.push_back(fmt::to_string(fmt::join(path, ".")));
  return names;
}

void OptimizePlan::Tag(std::vector<DataFile>& files) const {
  if (order_by.empty()) return;
  const std::string tags = JsonMap({{kCubeTag, UuidText(RandomUuid())},
                                    {kColumnsTag, JsonList(OrderNames())},
                                    {kTargetTag, std::to_string(target_bytes)}});
  for (DataFile& file : files) {
    file.tags = tags;
    if (clusters) file.clustering_provider = kProvider;
  }
}

std::vector<Files> SplitByPartition(const Snapshot& snapshot) {
  std::map<PartitionKey, Files> by_values;
  for (const FilePtr& file : snapshot.files) {
    by_values[PartitionKeyOf(*snapshot.definition, *file)].push_back(file);
  }
  std::vector<Files> partitions;
  for (auto& [values, files] : by_values) {
    // Other writers' checkpoints do not keep the order of the commits.
    std::ranges::stable_sort(files, {}, [](const FilePtr& file) { return file->time; });
    partitions.push_back(std::move(files));
  }
  return partitions;
}

OptimizePlan PlanCompaction(const Snapshot& snapshot, const std::vector<Files>& partitions,
                            size_t fewest) {
  const int64_t target = TargetFileBytes(*snapshot.definition);
  return PlanEach(snapshot, partitions, [&](const Files& partition) {
    const std::map<std::string, Files> cubes = Cubes(partition);
    Files chosen;
    bool purges = false;
    for (const FilePtr& file : partition) {
      // Merging the files of a cube would undo their order.
      const bool in_cube =
          TagOf(*file, kTargetTag) == std::to_string(target) && cubes.at(CubeOf(*file)).size() > 1;
      // Any two small files fit in one, and a rewrite leaves at most one.
      const bool small = file->size < target / 2 && !in_cube;
      const bool wasteful = fewest <= 2 && DeletedShare(*file) > (small ? 0 : kMostDeleted);
      if (small || wasteful) chosen.push_back(file);
      purges = purges || wasteful;
    }
    return purges || chosen.size() >= fewest ? chosen : Files();
  });
}

OptimizePlan PlanPurge(const Snapshot& snapshot, const std::vector<Files>& partitions,
                       const std::function<bool(const DataFile&)>& is_stale) {
  return PlanEach(snapshot, partitions, [&](Files files) {
    std::erase_if(files,
                  [&](const FilePtr& file) { return !file->deletion_vector && !is_stale(*file); });
    return files;
  });
}

OptimizePlan PlanOrdering(const Snapshot& snapshot, const std::vector<Files>& partitions,
                          const std::vector<ColumnPath>& zorder, bool full, int64_t most_bytes) {
  const OptimizePlan wanted{.order_by = OrderOf(snapshot, zorder, full),
                            .clusters = zorder.empty(),
                            .target_bytes = TargetFileBytes(*snapshot.definition)};
  OptimizePlan plan = PlanEach(snapshot, partitions, [&](const Files& partition) {
    return ChooseUnordered(partition, wanted, full);
  });
  plan.order_by = wanted.order_by;
  plan.clusters = wanted.clusters;
  for (const Files& files : std::exchange(plan.rewrites, {})) {
    SplitBySize(files, std::min(most_bytes, 3 * kStableCubeBytes), plan.rewrites);
  }
  return plan;
}

std::string CubeOf(const DataFile& file) {
  return TagOf(file, kCubeTag);
}

int64_t LiveBytes(const DataFile& file) {
  return file.size - static_cast<int64_t>(static_cast<double>(file.size) * DeletedShare(file));
}

ColumnPath LogicalPath(const Type& schema, const ColumnPath& physical) {
  ColumnPath names;
  const Type* parent = &schema;
  for (const std::string& name : physical) {
    const auto field = std::ranges::find(parent->fields, name, &Field::physical_name);
    names.push_back(field == parent->fields.end() ? name : field->name);
    if (field != parent->fields.end()) parent = &field->type;
  }
  return names;
}

}  // namespace lakelet::delta
