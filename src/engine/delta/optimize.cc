// OPTIMIZE, REORG and auto-compaction.

#include "engine/delta/optimize.h"

#include <fmt/ranges.h>

#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "base/clock.h"
#include "delta/paths.h"
#include "delta/text.h"
#include "delta/upkeep_settings.h"
#include "engine/delta/handlers.h"
#include "engine/delta/rewrite.h"
#include "engine/delta/row_tracking.h"
#include "engine/delta/types.h"
#include "engine/delta/upkeep.h"
#include "engine/internal/session_state.h"
#include "parquet/footer.h"

namespace lakelet::engine {
namespace {

using delta::Files;
using delta::OptimizePlan;

constexpr size_t kFilesForAutoCompaction = 50;
constexpr const char* kPartitionNumber = "lakelet:partition";

// Merging a sort takes memory for each of its runs, so the data to sort at once is limited.
constexpr int64_t kSortedBytesPerMemory = 8;

std::vector<Files> PartitionsWhere(const Queries& queries, const delta::Snapshot& snapshot,
                                   const command::Optimize& optimize) {
  std::vector<Files> all = delta::SplitByPartition(snapshot);
  if (!optimize.where) return all;
  const delta::Definition& table = *snapshot.definition;
  if (!snapshot.ClusteringColumns().empty()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CLUSTERING_WITH_PARTITION_PREDICATE] A clustered table has no partitions "
                "to choose from. Leave out WHERE");
  }
  duckdb::ParsedExpressionIterator::VisitExpression<duckdb::ColumnRefExpression>(
      *optimize.where, [&](const duckdb::ColumnRefExpression& column) {
        const auto& names = column.ColumnNames();
        if (table.IsPartitionColumn(TextOf(names.back()))) return;
        if (!table.schema.Find(TextOf(names.back())) && !table.schema.Find(TextOf(names[0])))
          return;
        throw Error(ErrorKind::kQuery,
                    "[DELTA_NON_PARTITION_COLUMN_REFERENCE] WHERE chooses partitions here, and {} "
                    "is not a partition column. The table {}{}",
                    column.ToString(),
                    table.metadata.partition_columns.empty() ? "has none" : "is partitioned by ",
                    fmt::join(table.metadata.partition_columns, ", "));
      });

  Rows rows = PartitionRows(table, all);
  rows.columns.emplace_back(kPartitionNumber, LogicalType::UBIGINT);
  for (size_t i = 0; i < all.size(); ++i) rows.values[i].push_back(Value::UBIGINT(i));
  Relation values = RelationOf(rows);
  values->alias = Identifier(optimize.name.back());
  std::vector<Files> chosen;
  for (const std::vector<Value>& row : queries.Fetch(Select(
           ListOf(ColumnRef({kPartitionNumber})), std::move(values), optimize.where->Copy()))) {
    chosen.push_back(std::move(all[row[0].GetValue<uint64_t>()]));
  }
  return chosen;
}

// Whether a file stores a field, at any depth, that `type` no longer has.
bool HoldsDropped(const std::vector<parquet::Field>& stored, const delta::Type& type) {
  for (size_t i = 0; i < stored.size(); ++i) {
    const auto field = std::ranges::find_if(type.fields, [&](const delta::Field& each) {
      if (type.id != delta::TypeId::kStruct) return &each == type.fields.data() + i;
      return delta::SameName(each.physical_name, stored[i].name) ||
             (each.id && each.id == stored[i].id);
    });
    if (field == type.fields.end()) return true;
    if (field->type.IsNested() && HoldsDropped(stored[i].children, field->type)) return true;
  }
  return false;
}

OptimizePlan PlanPurge(const delta::Snapshot& snapshot, const std::vector<Files>& partitions) {
  const delta::Definition& table = *snapshot.definition;
  delta::Type expected = table.schema;
  std::ranges::move(RowTrackingFields(table), std::back_inserter(expected.fields));
  expected.fields.push_back(delta::PlainField("_change_type", {delta::TypeId::kString}));
  parquet::FooterReader reader;
  return delta::PlanPurge(snapshot, partitions, [&](const delta::DataFile& file) {
    const auto input = storage::LocalStorage().Open(delta::ResolveUri(snapshot.root, file.path));
    return HoldsDropped(reader.Read(*input).schema->fields, expected);
  });
}

OptimizePlan Plan(const Queries& queries, const delta::Snapshot& snapshot,
                  const command::Optimize& optimize) {
  const std::vector<Files> partitions = PartitionsWhere(queries, snapshot, optimize);
  if (optimize.purge) return PlanPurge(snapshot, partitions);
  if (optimize.zorder_by.empty() && !optimize.full && snapshot.ClusteringColumns().empty()) {
    return delta::PlanCompaction(snapshot, partitions);
  }
  const idx_t memory = duckdb::BufferManager::GetBufferManager(queries.Context()).GetMaxMemory();
  const auto bytes =
      static_cast<int64_t>(std::min<idx_t>(memory, INT64_MAX / kSortedBytesPerMemory));
  return delta::PlanOrdering(snapshot, partitions, optimize.zorder_by, optimize.full,
                             bytes * kSortedBytesPerMemory);
}

std::vector<int64_t> SortedSizes(const Files& files) {
  std::vector<int64_t> sizes;
  for (const delta::FilePtr& file : files) sizes.push_back(file->size);
  std::ranges::sort(sizes);
  return sizes;
}

int64_t CountVectors(const Files& files) {
  return std::ranges::count_if(files,
                               [](const auto& file) { return file->deletion_vector != nullptr; });
}

delta::Operation OptimizeOperation(const OptimizePlan& plan, const std::string& predicate,
                                   bool automatic) {
  const std::string order = delta::JsonList(plan.OrderNames());
  return {"OPTIMIZE",
          {{"predicate", predicate},
           {"zOrderBy", plan.clusters ? "[]" : order},
           {"clusterBy", plan.clusters ? order : "[]"},
           {"auto", fmt::to_string(automatic)}}};
}

// It reads no predicate, so only a commit that removes one of its files makes it fail.
void RewriteAndCommit(ClientContext& context, delta::Transaction& transaction,
                      const OptimizePlan& plan, delta::Operation operation) {
  if (plan.rewrites.empty()) return;
  StageRewrites(context, transaction, plan);
  const delta::Actions& staged = transaction.Staged();
  operation.metrics = {{"numAddedFiles", std::ssize(staged.adds)},
                       {"numRemovedFiles", std::ssize(staged.removes)},
                       {"numAddedBytes", delta::TotalSize(staged.adds)},
                       {"numRemovedBytes", delta::TotalSize(staged.removes)},
                       {"numDeletionVectorsRemoved", CountVectors(staged.removes)}};
  const std::vector<int64_t> sizes = SortedSizes(staged.adds);
  constexpr std::array kQuartiles = {"minFileSize", "p25FileSize", "p50FileSize", "p75FileSize",
                                     "maxFileSize"};
  for (size_t i = 0; i < kQuartiles.size() && !sizes.empty(); ++i) {
    operation.metrics[kQuartiles[i]] = sizes[std::min(sizes.size() * i / 4, sizes.size() - 1)];
  }
  SessionState::Of(context).ThrowIfInterrupted();
  transaction.Commit(operation);
}

Value Count(size_t count) {
  return Value::BIGINT(static_cast<int64_t>(count));
}

Value NullUnless(bool wanted, const Value& value) {
  return wanted ? value : Value(value.type());
}

Value SizeMetrics(const Files& files) {
  const std::vector<int64_t> sizes = SortedSizes(files);
  const int64_t total = delta::TotalSize(files);
  const bool any = !files.empty();
  return Value::STRUCT(
      {{"min", NullUnless(any, Value::BIGINT(any ? sizes.front() : 0))},
       {"max", NullUnless(any, Value::BIGINT(any ? sizes.back() : 0))},
       {"avg",
        Value::DOUBLE(any ? static_cast<double>(total) / static_cast<double>(sizes.size()) : 0)},
       {"totalFiles", Count(files.size())},
       {"totalSize", Value::BIGINT(total)}});
}

// zOrderStats and clusteringStats.
std::pair<Value, Value> OrderMetrics(const OptimizePlan& plan) {
  Files in_cubes;
  Files others;
  std::set<std::string> cubes;
  for (const delta::FilePtr& file : plan.considered) {
    const std::string cube = delta::CubeOf(*file);
    (cube.empty() ? others : in_cubes).push_back(file);
    if (!cube.empty()) cubes.insert(cube);
  }
  const auto tally = [](const char* count, const Files& files) {
    return Value::STRUCT(
        {{count, Count(files.size())}, {"size", Value::BIGINT(delta::TotalSize(files))}});
  };
  const Value zorder = Value::STRUCT({{"strategyName", Value("new")},
                                      {"inputCubeFiles", tally("num", in_cubes)},
                                      {"inputOtherFiles", tally("num", others)},
                                      {"inputNumCubes", Count(cubes.size())},
                                      {"mergedFiles", tally("num", plan.Inputs())},
                                      {"numOutputCubes", Count(plan.rewrites.size())},
                                      {"mergedNumCubes", Value(LogicalType::BIGINT)}});
  const Value clustering = Value::STRUCT({{"inputZCubeFiles", tally("numFiles", in_cubes)},
                                          {"inputOtherFiles", tally("numFiles", others)},
                                          {"inputNumZCubes", Count(cubes.size())},
                                          {"mergedFiles", tally("numFiles", plan.Inputs())},
                                          {"numOutputZCubes", Count(plan.rewrites.size())}});
  return {NullUnless(!plan.order_by.empty() && !plan.clusters, zorder),
          NullUnless(plan.clusters, clustering)};
}

Value Metrics(const delta::Transaction& transaction, const OptimizePlan& plan, int64_t start_ms) {
  const delta::Definition& table = transaction.GetDefinition();
  const Files& added = transaction.Staged().adds;
  const Files removed = plan.Inputs();
  int64_t deleted_rows = 0;
  for (const delta::FilePtr& file : removed) deleted_rows += file->DeletedRows();
  const auto [zorder, clustering] = OrderMetrics(plan);
  const Value parallelism = Value::STRUCT({{"maxClusterActiveParallelism", Count(0)},
                                           {"minClusterActiveParallelism", Count(0)},
                                           {"maxSessionActiveParallelism", Count(0)},
                                           {"minSessionActiveParallelism", Count(0)}});
  return Value::STRUCT(
      {{"numFilesAdded", Count(added.size())},
       {"numFilesRemoved", Count(removed.size())},
       {"filesAdded", SizeMetrics(added)},
       {"filesRemoved", SizeMetrics(removed)},
       {"partitionsOptimized", Value::BIGINT(plan.partitions)},
       {"zOrderStats", zorder},
       {"clusteringStats", clustering},
       {"numBins", Count(plan.rewrites.size())},
       {"numBatches", Count(transaction.Staged().removes.empty() ? 0 : 1)},
       {"totalConsideredFiles", Count(plan.considered.size())},
       {"totalFilesSkipped", Count(plan.considered.size() - removed.size())},
       {"preserveInsertionOrder", Value::BOOLEAN(plan.order_by.empty())},
       {"numFilesSkippedToReduceWriteAmplification", Count(0)},
       {"numBytesSkippedToReduceWriteAmplification", Count(0)},
       {"startTimeMs", Value::BIGINT(start_ms)},
       {"endTimeMs", Value::BIGINT(NowMs())},
       {"totalClusterParallelism", Value(LogicalType::BIGINT)},
       {"totalScheduledTasks", Count(plan.rewrites.size())},
       {"autoCompactParallelismStats", NullUnless(false, parallelism)},
       {"deletionVectorStats",
        Value::STRUCT({{"numDeletionVectorsRemoved", Value::BIGINT(CountVectors(removed))},
                       {"numDeletionVectorRowsRemoved", Value::BIGINT(deleted_rows)}})},
       {"numTableColumns", Count(table.schema.fields.size())},
       {"numTableColumnsWithStats",
        Count(delta::StatsLeaves(table, transaction.ClusteringColumns()).size())}});
}

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::Optimize& optimize) {
  const int64_t start_ms = NowMs();
  const std::shared_ptr<delta::Table> table = OpenTable(queries.Context(), target);
  delta::Transaction transaction(table, ReadSet::Of(queries.Context()).Latest(*table));
  const OptimizePlan plan = Plan(queries, *transaction.ReadSnapshot(), optimize);

  const std::string where = optimize.where ? delta::JsonList({optimize.where->ToString()}) : "[]";
  delta::Operation operation = OptimizeOperation(plan, where, /*automatic=*/false);
  if (plan.clusters) operation.parameters["isFull"] = fmt::to_string(optimize.full);
  if (optimize.purge) operation = {"REORG", {{"predicate", where}, {"applyPurge", "true"}}};
  if (!optimize.dry_run) RewriteAndCommit(queries.Context(), transaction, plan, operation);

  const Value metrics = Metrics(transaction, plan, start_ms);
  Rows rows{.columns = {{"path", LogicalType::VARCHAR}, {"metrics", metrics.type()}},
            .values = {{Value(table->Root()), metrics}}};
  if (optimize.dry_run) {
    duckdb::vector<Value> paths;
    for (const delta::FilePtr& file : plan.Inputs()) {
      paths.push_back(PathValue(delta::ResolveUri(table->Root(), file->path)));
    }
    rows.columns.emplace_back("files", LogicalType::LIST(LogicalType::VARCHAR));
    rows.values[0].push_back(Value::LIST(LogicalType::VARCHAR, std::move(paths)));
  }
  return {.rows = std::move(rows)};
}

void AutoCompact(ClientContext& context, const delta::Transaction& write) {
  if (!delta::CompactsItself(write.GetDefinition())) return;
  try {
    const std::shared_ptr<delta::Table> table =
        Lakehouse::Of(context).Open(write.GetTable().Root());
    delta::Transaction transaction(table, table->Latest());
    std::set<std::string_view> written;
    for (const delta::FilePtr& file : write.Staged().adds) written.insert(file->path);
    std::vector<Files> partitions = delta::SplitByPartition(*transaction.ReadSnapshot());
    std::erase_if(partitions, [&](const Files& files) {
      return std::ranges::none_of(files,
                                  [&](const auto& file) { return written.contains(file->path); });
    });
    for (Files& files : partitions) {
      std::erase_if(files, [](const auto& file) { return !file->clustering_provider.empty(); });
    }
    const OptimizePlan plan =
        delta::PlanCompaction(*transaction.ReadSnapshot(), partitions, kFilesForAutoCompaction);
    RewriteAndCommit(context, transaction, plan, OptimizeOperation(plan, "[]", /*automatic=*/true));
  } catch (const delta::Conflict&) {
    return;  // another writer got to those files first
  } catch (const std::exception& error) {
    SessionState::Of(context).Notify(
        fmt::format("The rows were written, but the table was not compacted: {}", error.what()));
  }
}

}  // namespace lakelet::engine
