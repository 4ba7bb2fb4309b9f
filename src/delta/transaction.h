#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "delta/conflicts.h"
#include "delta/table.h"

namespace lakelet::delta {

// What DESCRIBE HISTORY shows of a commit.
struct Operation {
  std::string name;
  StringMap parameters;
  std::map<std::string, int64_t> metrics;
};

// The commit has landed, but a sync after it failed.
class UnsyncedCommit : public Error {
 public:
  UnsyncedCommit(const Error& cause, int64_t version);

  const Error& Cause() const { return cause_; }

 private:
  Error cause_;
};

// One commit in the making. Every change to a table ends here. If it is destroyed without having
// committed, it deletes the files that were written for it.
class Transaction {
 public:
  // `read` is the snapshot that the work is based on, or null to create the table. Throws unless
  // Lakelet can write such a table.
  Transaction(std::shared_ptr<Table> table, SnapshotPtr read);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  Table& GetTable() const { return *table_; }
  const SnapshotPtr& ReadSnapshot() const { return read_; }
  const Actions& Staged() const { return actions_; }

  // As it will be after the commit.
  const Definition& GetDefinition() const { return *definition_; }
  std::vector<ColumnPath> ClusteringColumns() const;

  // Takes a definition that has been settled. References to the one before stay valid.
  void SetDefinition(Definition definition);

  // Records that the work depends on the rows that meet `predicate`.
  void MarkRead(Predicate predicate) { reads_.push_back(std::move(predicate)); }

  // Creates the folders for a new file of the table, and returns its full path. The caller writes
  // it; the transaction syncs or deletes it. Callable from any thread.
  std::string NewFile(const std::string& relative_path);

  void Add(DataFile file);
  void AddChangeFile(DataFile file);
  void Remove(const DataFile& file, bool data_change = true);
  void SetAppVersion(const std::string& id, int64_t version);
  void SetDomain(std::string_view domain, std::optional<std::string> configuration);

  // Syncs the new files, then takes the first free version at which nothing conflicts, and returns
  // it. Throws Conflict if something does. Of the errors, only UnsyncedCommit means that it landed.
  int64_t Commit(const Operation& operation);

 private:
  Isolation IsolationLevel() const;
  void CreateFolders(const std::string& folder);
  void SyncFiles();
  Actions Stamp(const Operation& operation, int64_t version, int64_t row_id_mark) const;
  bool Publish(const Actions& actions, int64_t version);
  void CheckNotCleanedAway(int64_t version) const;

  std::shared_ptr<Table> table_;
  SnapshotPtr read_;
  std::shared_ptr<const Definition> definition_;
  std::vector<std::shared_ptr<const Definition>> earlier_definitions_;
  std::string id_;
  int64_t began_ms_;
  Actions actions_;
  std::vector<Predicate> reads_;

  std::mutex files_mutex_;
  std::vector<std::string> new_files_;
  std::vector<std::string> new_folders_;  // outermost first
  bool keep_files_ = false;
};

}  // namespace lakelet::delta
