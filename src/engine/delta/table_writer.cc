#include "engine/delta/table_writer.h"

#include <duckdb/parser/result_modifier.hpp>

#include "base/clock.h"
#include "delta/changes.h"
#include "delta/deletion_vector.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/optimize.h"
#include "engine/delta/row_tracking.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

constexpr size_t kDeletionVectorFileBytes = size_t{2} << 20;

// Writes new rows. They go to the change feed too if the commit has change files at all, because
// those must then cover every change.
class InsertSink final : public RowSink {
 public:
  InsertSink(TableWriter& writer, const std::function<RowMapping(const Columns&)>& map, bool feed)
      : writer_(writer), map_(map), feed_(feed) {}

  int64_t Count() const { return count_; }

  void Begin(ClientContext& context, const Columns& columns) override {
    const RowMapping mapping = map_(columns);
    builder_.emplace(context, writer_.Definition(), columns, mapping, writer_.IdentityValues());
    data_ = &writer_.Data();
    changes_ = feed_ ? writer_.Changes() : nullptr;
  }

  Consumer NewConsumer() override {
    FileWriter::Local* const change_rows = changes_ == nullptr ? nullptr : &changes_->NewLocal();
    return [this, build = builder_->NewLocal(), &data_rows = data_->NewLocal(),
            change_rows](DataChunk& input) {
      DataChunk& rows = build(input);
      data_->Append(data_rows, rows);
      count_ += static_cast<int64_t>(rows.size());
      if (change_rows == nullptr) return;
      const duckdb::Vector type(Value("insert"), duckdb::count_t(rows.size()));
      changes_->Append(*change_rows, rows, std::array{&type});
    };
  }

  void End() override {
    data_->EndQuery();
    if (changes_ != nullptr) changes_->EndQuery();
  }

 private:
  TableWriter& writer_;
  const std::function<RowMapping(const Columns&)>& map_;
  bool feed_;
  std::optional<RowBuilder> builder_;
  FileWriter* data_ = nullptr;
  FileWriter* changes_ = nullptr;
  std::atomic<int64_t> count_ = 0;
};

// Writes rows that the table already has, as they are, with their row tracking after them.
class CopySink final : public RowSink {
 public:
  explicit CopySink(TableWriter& writer) : writer_(writer) {}

  int64_t Count() const { return count_; }

  void Begin(ClientContext& /*context*/, const Columns& /*columns*/) override {
    data_ = &writer_.Data();
  }

  Consumer NewConsumer() override {
    return [this, &local = data_->NewLocal()](DataChunk& rows) {
      std::vector<const duckdb::Vector*> extras;
      for (size_t i = writer_.Definition().schema.fields.size(); i < rows.ColumnCount(); ++i)
        extras.push_back(&rows.data[i]);
      data_->Append(local, rows, extras);
      count_ += static_cast<int64_t>(rows.size());
    };
  }

  void End() override { data_->EndQuery(); }

 private:
  TableWriter& writer_;
  FileWriter* data_ = nullptr;
  std::atomic<int64_t> count_ = 0;
};

bool IsOrdered(const duckdb::QueryNode& query) {
  return std::ranges::any_of(query.modifiers, [](const auto& modifier) {
    return modifier->type == duckdb::ResultModifierType::ORDER_MODIFIER;
  });
}

}  // namespace

TableWriter::TableWriter(const Queries& queries, std::shared_ptr<delta::Table> table,
                         delta::SnapshotPtr snapshot)
    : queries_(queries), start_ms_(NowMs()), transaction_(std::move(table), std::move(snapshot)) {}

TableWriter::TableWriter(const Queries& queries, const std::shared_ptr<delta::Table>& table)
    : TableWriter(queries, table, ReadSet::Of(queries.Context()).Latest(*table)) {}

void TableWriter::Redefine(delta::Definition definition) {
  definition.Settle(Snapshot() ? Snapshot()->definition.get() : nullptr);
  transaction_.SetDefinition(std::move(definition));
}

FileWriter& TableWriter::Data() {
  if (!data_)
    data_.emplace(queries_.Context(), transaction_, FileWriter::Kind::kData,
                  RowTrackingFields(Definition()));
  return *data_;
}

FileWriter* TableWriter::Changes() {
  if (!changes_ && Definition().Enabled(delta::property::kChangeFeed)) {
    const std::vector<delta::Field> type = {
        delta::PlainField(std::string(delta::kChangeTypeColumn), {delta::TypeId::kString})};
    changes_.emplace(queries_.Context(), transaction_, FileWriter::Kind::kChanges, type);
  }
  return changes_ ? &*changes_ : nullptr;
}

int64_t TableWriter::Insert(Query query, const std::function<RowMapping(const Columns&)>& map) {
  InsertSink sink(*this, map, changes_.has_value());
  const bool in_order = IsOrdered(*query);
  queries_.Drain(std::move(query), sink, in_order);
  return sink.Count();
}

ScanSpec TableWriter::TargetScan() const {
  ScanSpec scan = ScanSpec::Of(Snapshot());
  scan.definition = std::make_shared<delta::Definition>(Definition());
  scan.row_numbers = true;
  return scan;
}

Relation TableWriter::TargetRelation(const std::string& alias) const {
  ScanSpec scan = TargetScan();
  scan.extras.push_back({delta::PlainField(kFileColumn, {delta::TypeId::kLong}),
                         [](size_t i) { return Value::BIGINT(static_cast<int64_t>(i)); }});
  AddRowTracking(scan);
  return ScanRelation(std::move(scan), alias);
}

Exprs TableWriter::RowTracking(const std::string& alias) const {
  return RowTrackingValues(Definition(), alias);
}

void TableWriter::DeleteRows(size_t file, delta::RowSet rows) {
  deletions_.emplace(file, std::move(rows));
}

void TableWriter::DeleteAll() {
  transaction_.MarkRead({});
  for (const delta::FilePtr& file : Snapshot()->files) transaction_.Remove(*file);
}

void TableWriter::RemoveReplacedPartitions() {
  std::set<delta::PartitionKey> written;
  for (const delta::FilePtr& file : transaction_.Staged().adds) {
    written.insert(delta::PartitionKeyOf(Definition(), *file));
  }
  transaction_.MarkRead({});
  for (const delta::FilePtr& file : Snapshot()->files) {
    if (written.contains(delta::PartitionKeyOf(Definition(), *file))) transaction_.Remove(*file);
  }
}

void TableWriter::ApplyDeletions() {
  storage::Storage& storage = transaction_.GetTable().GetLog().Storage();
  delta::DeletionVectorFile vectors;
  const auto flush = [&] {
    storage.Create(transaction_.NewFile(vectors.Name()), vectors.Bytes());
    vectors = {};
  };
  delta::Files rewritten;
  std::vector<std::shared_ptr<delta::RowSet>> left_out;
  for (auto& [index, rows] : deletions_) {
    const delta::FilePtr& file = Snapshot()->files[index];
    transaction_.Remove(*file);
    rows.Add(delta::ReadDeletedRows(storage, Snapshot()->root, *file));
    const std::optional<int64_t> total = delta::PhysicalRows(*file);
    if (rows.Size() == total) continue;
    if (total && Definition().Enabled(delta::property::kDeletionVectors)) {
      delta::DataFile marked = *file;
      marked.deletion_vector = vectors.Append(rows);
      marked.stats = delta::LoosenStats(file->stats, *total);
      marked.data_change = true;
      transaction_.Add(std::move(marked));
      if (vectors.Bytes().size() >= kDeletionVectorFileBytes) flush();
    } else {
      rewritten.push_back(file);
      left_out.push_back(std::make_shared<delta::RowSet>(std::move(rows)));
    }
  }
  if (!vectors.Empty()) flush();
  if (!rewritten.empty()) CopySurvivors(rewritten, std::move(left_out));
}

void TableWriter::CopySurvivors(const delta::Files& files,
                                std::vector<std::shared_ptr<delta::RowSet>> deleted) {
  ScanSpec scan = TargetScan();
  scan.is_read = false;
  scan.files = std::make_shared<delta::Files>(files);
  scan.rows = [deleted = std::move(deleted)](size_t i) { return ScanSpec::Rows{deleted[i]}; };
  AddRowTracking(scan);
  Exprs columns;
  for (const delta::Field& field : Definition().schema.fields)
    columns.push_back(ColumnRef({"survivors", field.name}));
  for (Expr& column : RowTracking("survivors")) columns.push_back(std::move(column));
  CopySink sink(*this);
  queries_.Drain(Select(std::move(columns), ScanRelation(std::move(scan), "survivors")), sink);
  copied_rows_ = sink.Count();
}

void TableWriter::AddMetrics(delta::Operation& operation) const {
  const delta::Actions& staged = transaction_.Staged();
  const auto has_vector = [](const delta::FilePtr& file) {
    return file->deletion_vector != nullptr;
  };
  delta::Files added;
  std::ranges::remove_copy_if(staged.adds, std::back_inserter(added), has_vector);
  std::set<std::string> marked;
  for (const delta::FilePtr& file : staged.adds) {
    if (has_vector(file)) marked.insert(file->path);
  }
  delta::Files removed;
  std::ranges::copy_if(staged.removes, std::back_inserter(removed),
                       [&](const auto& file) { return !marked.contains(file->path); });
  const int64_t vectors_removed = std::ranges::count_if(staged.removes, has_vector);

  // Each count, with its name in a write, in DELETE and UPDATE, and in MERGE.
  const auto counts = std::to_array<std::pair<int64_t, std::array<std::string_view, 3>>>({
      {std::ssize(added), {"numFiles", "numAddedFiles", "numTargetFilesAdded"}},
      {delta::TotalSize(added), {"numOutputBytes", "numAddedBytes", "numTargetBytesAdded"}},
      {std::ssize(removed), {"numRemovedFiles", "numRemovedFiles", "numTargetFilesRemoved"}},
      {delta::TotalSize(removed), {"numRemovedBytes", "numRemovedBytes", "numTargetBytesRemoved"}},
      {copied_rows_, {"numCopiedRows", "numCopiedRows", "numTargetRowsCopied"}},
      {std::ssize(staged.change_files),
       {"numAddedChangeFiles", "numAddedChangeFiles", "numTargetChangeFilesAdded"}},
      {std::ssize(marked), {"", "numDeletionVectorsAdded", "numTargetDeletionVectorsAdded"}},
      {vectors_removed, {"", "numDeletionVectorsRemoved", "numTargetDeletionVectorsRemoved"}},
      {vectors_removed - std::ranges::count_if(removed, has_vector),
       {"", "numDeletionVectorsUpdated", "numTargetDeletionVectorsUpdated"}},
      {NowMs() - start_ms_, {"", "executionTimeMs", "executionTimeMs"}},
  });
  const bool merge = operation.name == "MERGE";
  const bool write = !merge && operation.metrics.contains("numOutputRows");
  if (!merge && !write && operation.name != "DELETE" && operation.name != "UPDATE" &&
      operation.name != "TRUNCATE")
    return;
  if (merge) operation.metrics["numOutputRows"] += copied_rows_;
  for (const auto& [count, names] : counts) {
    const std::string_view name = names[merge ? 2 : static_cast<size_t>(!write)];
    const bool wanted = !write || count > 0 || name == "numFiles" || name == "numOutputBytes";
    if (wanted && !name.empty()) operation.metrics.emplace(name, count);
  }
}

void TableWriter::Commit(delta::Operation operation, bool even_if_empty) {
  ClientContext& context = queries_.Context();
  ApplyDeletions();
  if (data_) {
    Translated([&] {
      context.RunFunctionInTransaction([&] {
        for (delta::DataFile& file : data_->Finish()) transaction_.Add(std::move(file));
        if (!changes_) return;
        for (delta::DataFile& file : changes_->Finish())
          transaction_.AddChangeFile(std::move(file));
      });
    });
  }
  if (replaces_partitions_) RemoveReplacedPartitions();
  if (!even_if_empty && transaction_.Staged().adds.empty() && transaction_.Staged().removes.empty())
    return;
  if (!identities_.Unused()) {
    delta::Definition advanced = Definition();
    identities_.Record(advanced);
    advanced.metadata.schema = delta::TypeJson(advanced.schema);
    transaction_.SetDefinition(std::move(advanced));
  }
  for (delta::Predicate& read : ReadSet::Of(context).ScansOf(transaction_.GetTable().Root())) {
    transaction_.MarkRead(std::move(read));
  }
  AddMetrics(operation);
  SessionState::Of(context).ThrowIfInterrupted();
  transaction_.Commit(operation);
  if (data_) AutoCompact(context, transaction_);
}

}  // namespace lakelet::engine
