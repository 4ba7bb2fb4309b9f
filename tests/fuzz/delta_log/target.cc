// An input is the files of a log, with a form feed before each and its name on its first line. The
// table is read, planned for, changed and cleaned. Checkpoints hold their actions as JSON here,
// since Parquet is DuckDB's to decode.

#include <ranges>

#include "../memory_storage.h"
#include "../require.h"
#include "delta/changes.h"
#include "delta/deletion_vector.h"
#include "delta/health.h"
#include "delta/log_upkeep.h"
#include "delta/optimize_plan.h"
#include "delta/restore.h"
#include "delta/vacuum.h"

namespace lakelet::delta {
namespace {

using fuzz::Attempt;
using fuzz::Require;

std::string Joined(const Actions& actions) {
  std::string lines;
  for (const std::string& line : ActionLines(actions)) lines += line + "\n";
  return lines;
}

class JsonCodec final : public CheckpointCodec {
 public:
  explicit JsonCodec(storage::Storage& storage) : storage_(storage) {}

  void Read(const std::string& path, Actions& actions) override {
    ParseActions(storage_.ReadAll(path), path, actions);
    for (FilePtr& file : actions.adds) {
      auto loose = std::make_shared<DataFile>(*file);
      loose->stats_from_struct = file->size % 2 != 0;
      file = std::move(loose);
    }
  }

  void Write(const std::string& path, const Actions& actions) override {
    storage_.Create(path, Joined(actions));
  }

 private:
  storage::Storage& storage_;
};

void AddFiles(std::string_view input, fuzz::MemoryStorage& storage) {
  for (const auto piece : std::views::split(input, '\f') | std::views::take(12)) {
    const std::string_view file(piece.begin(), piece.end());
    std::string name(file.substr(0, std::min<size_t>(file.find('\n'), 100)));
    const std::string_view contents = file.substr(name.size());
    const size_t digits = name.find_first_not_of("0123456789");
    if (digits > 0 && digits < 20) name.insert(0, 20 - digits, '0');
    storage.files["/t/_delta_log/" + name] = contents;
  }
  for (const char* path : {"/t/a.parquet", "/t/b.parquet", "/t/p=1/c.parquet", "/u/a.parquet"}) {
    storage.files[path] = "rows";
  }
}

void Scan(const Log& log, const Snapshot& snapshot) {
  const Definition& table = *snapshot.definition;
  const std::vector<Leaf> leaves = StatsLeaves(table, snapshot.ClusteringColumns());
  for (const FilePtr& file : snapshot.files | std::views::take(8)) {
    Attempt([&] { ReadDeletedRows(log.Storage(), log.Root(), *file); });
    Attempt([&] { StatsJson(ParseStats(file->stats, leaves), leaves); });
    Attempt([&] { LoosenStats(file->stats, PhysicalRows(*file).value_or(0)); });
    for (const Field& field : table.schema.fields | std::views::take(16)) {
      const std::optional<Scalar> value = ParseScalar(
          field.type.id >= TypeId::kDate && field.type.id <= TypeId::kTimestampNtz ? "2024-02-29"
                                                                                   : "1",
          field.type);
      if (!value) continue;
      const auto kind = static_cast<Predicate::Kind>(2 + (field.name.size() % 8));
      Attempt([&] { FileFilter(table, {kind, {field.name}, *value}).MayMatch(*file); });
      Attempt([&] {
        if (const auto own = PartitionValue(*file, field)) ScalarText(*own, field.type);
      });
    }
  }
  Attempt([&] { PlanCompaction(snapshot, SplitByPartition(snapshot)); });
  Attempt([&] { PlanOrdering(snapshot, SplitByPartition(snapshot), {}, true, 1000).OrderNames(); });
}

void Write(const std::shared_ptr<Table>& table) {
  const SnapshotPtr latest = table->Latest();
  Transaction transaction(table, latest);
  Attempt([&] {
    Definition changed = *latest->definition;
    changed.schema.fields.push_back(PlainField("new", {TypeId::kLong}));
    changed.Settle(latest->definition.get());
    transaction.SetDefinition(std::move(changed));
  });
  if (!latest->files.empty()) transaction.Remove(*latest->files[0]);
  transaction.Add({.path = "new.parquet", .size = 4, .stats = R"({"numRecords":2})"});
  table->GetLog().Storage().Create(transaction.NewFile("new.parquet"), "rows");
  const int64_t version = transaction.Commit({.name = "WRITE"});
  try {
    Require(table->Latest()->version >= version, "a commit is seen");
  } catch (const Error& error) {
    // Unless the input has a later commit of its own, after a gap.
    Require(table->GetLog().List().Latest() > version, error.what());
  }
}

void Run(std::string_view input) {
  fuzz::MemoryStorage storage;
  AddFiles(input, storage);
  JsonCodec codec(storage);
  const auto table = std::make_shared<Table>(storage, codec, "/t");
  const UpkeepHost host{.count_rows = [](const std::string& /*path*/) { return 2; }};
  Attempt([&] { CheckHealth(*table, host).Figures(); });
  Attempt([&] { FilesInUse(*table); });
  Attempt([&] {
    const SnapshotPtr latest = table->Latest();
    Scan(table->GetLog(), *latest);
    Attempt([&] {
      const CommitTimes times(*table);
      Attempt([&] { times.VersionAsOf(1000); });
      ReadChanges(*table, times, times.First(), latest->version);
    });
    Attempt([&] {
      Transaction transaction(table, latest);
      StageRestore(transaction, *table->At(table->GetLog().List().Earliest()));
    });
    Attempt([&] { Write(table); });
    Checkpoint(*table, latest->version);
    Vacuum(table, PlanVacuum(*table, {.retain_hours = 0, .check_retention = false}, host), host);
  });
  Require(storage.files.contains("/u/a.parquet"), "another table's file is left alone");
}

}  // namespace
}  // namespace lakelet::delta

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::delta::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
