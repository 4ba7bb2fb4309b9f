#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "delta/row_set.h"
#include "delta/transaction.h"
#include "engine/delta/file_writer.h"
#include "engine/delta/row_builder.h"
#include "engine/delta/scan.h"

namespace lakelet::engine {

// The place of a row's file in the snapshot, in a scan of rows to change.
inline constexpr const char* kFileColumn = "lakelet:file";

// The steps that write rows in one statement, and the one commit that ends them. Until then nobody
// sees any of it, and destroying the writer leaves the table as it was.
class TableWriter {
 public:
  // `snapshot` is null for a table that is to be created.
  TableWriter(const Queries& queries, std::shared_ptr<delta::Table> table,
              delta::SnapshotPtr snapshot);

  // For a table that exists, at the version that the statement reads.
  TableWriter(const Queries& queries, const std::shared_ptr<delta::Table>& table);

  const Queries& Runner() const { return queries_; }
  delta::Transaction& Transaction() { return transaction_; }
  const delta::Definition& Definition() const { return transaction_.GetDefinition(); }
  const delta::SnapshotPtr& Snapshot() const { return transaction_.ReadSnapshot(); }

  // Settles a changed definition, and stages it. Only before any row is written.
  void Redefine(delta::Definition definition);

  // Writes a query's rows. `map` is called once its columns are known, and may call Redefine.
  // Returns how many there were.
  int64_t Insert(Query query, const std::function<RowMapping(const Columns&)>& map);

  // The table's rows under `alias`, with kFileColumn and kRowColumn.
  Relation TargetRelation(const std::string& alias) const;

  // A row's stable id and the version that last changed it, in TargetRelation. Empty unless the
  // table tracks rows.
  Exprs RowTracking(const std::string& alias) const;

  // Takes rows, which were live, out of the file at a place in the snapshot. Each file once only.
  void DeleteRows(size_t file, delta::RowSet rows);

  // Takes out every file, unread.
  void DeleteAll();

  // Has Commit take out the files of each partition that gets new rows.
  void ReplaceWrittenPartitions() { replaces_partitions_ = true; }

  // Finishes the files, and commits. Counts of files and bytes are added to the metrics under the
  // names that Spark has for the operation. With `even_if_empty` false, no change makes no commit.
  void Commit(delta::Operation operation, bool even_if_empty = true);

  // For sinks. Call them inside a query. Changes is null unless the table has a change feed.
  FileWriter& Data();
  FileWriter* Changes();
  Identities& IdentityValues() { return identities_; }

 private:
  ScanSpec TargetScan() const;
  void ApplyDeletions();
  void RemoveReplacedPartitions();
  void CopySurvivors(const delta::Files& files,
                     std::vector<std::shared_ptr<delta::RowSet>> deleted);
  void AddMetrics(delta::Operation& operation) const;

  const Queries& queries_;
  const int64_t start_ms_;
  delta::Transaction transaction_;  // outlives the files that are being written
  Identities identities_;
  std::optional<FileWriter> data_;
  std::optional<FileWriter> changes_;
  std::map<size_t, delta::RowSet> deletions_;
  int64_t copied_rows_ = 0;
  bool replaces_partitions_ = false;
};

}  // namespace lakelet::engine
