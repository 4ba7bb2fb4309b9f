#include "delta/transaction.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/uuid.h"
#include "delta/commit_check.h"
#include "delta/features.h"
#include "delta/history.h"
#include "delta/log_upkeep.h"
#include "delta/ranges.h"
#include "delta/text.h"
#include "delta/upkeep_settings.h"
#include "delta/vacuum_fence.h"

namespace lakelet::delta {
namespace {

bool ChangesData(const Files& files) {
  return std::ranges::any_of(files, [](const FilePtr& file) { return file->data_change; });
}

std::string ParentOf(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

template <class Domains>
int64_t RowIdMark(const Domains& domains, int64_t otherwise) {
  const auto found = domains.find(kRowTrackingDomain);
  if (found == domains.end()) return otherwise;
  const std::optional<std::string> json = found->second;
  const std::optional<std::string> mark = JsonText(json.value_or(""), "/rowIdHighWaterMark");
  return Within(kMostInLog, ParseInteger(mark.value_or("")).value_or(otherwise), "row id");
}

void AssignRowIds(Actions& actions, int64_t version, int64_t mark) {
  const int64_t before = mark;
  for (FilePtr& file : actions.adds) {
    auto stamped = std::make_shared<DataFile>(*file);
    const std::optional<int64_t> rows = PhysicalRows(*file);
    if (!rows) {
      throw Error(ErrorKind::kUnsupported,
                  "[DELTA_ROW_ID_ASSIGNMENT_WITHOUT_STATS] Row tracking needs the number of rows "
                  "in '{}', which the log lacks",
                  file->path);
    }
    stamped->base_row_id = file->base_row_id.value_or(mark + 1);
    stamped->default_row_commit_version = file->default_row_commit_version.value_or(version);
    mark = std::max(mark, file->base_row_id.value_or(mark + 1) + *rows - 1);
    file = std::move(stamped);
  }
  if (mark != before) {
    actions.domains[std::string(kRowTrackingDomain)] =
        JsonObject().Number("rowIdHighWaterMark", mark).Json();
  }
}

}  // namespace

UnsyncedCommit::UnsyncedCommit(const Error& cause, int64_t version)
    : Error(cause.Kind(),
            "{}. Version {} was committed, but may not survive a power loss. Do not run the "
            "statement again",
            cause.what(), version),
      cause_(cause) {}

Transaction::Transaction(std::shared_ptr<Table> table, SnapshotPtr read)
    : table_(std::move(table)),
      read_(std::move(read)),
      id_(UuidText(RandomUuid())),
      began_ms_(NowMs()) {
  if (!read_) return;
  definition_ = read_->definition;
  try {
    CheckWritable(*definition_);
  } catch (const Error& error) {
    throw Error(error.Kind(), "{}. '{}' can be read, but not changed", error.what(),
                table_->Root());
  }
}

Transaction::~Transaction() {
  if (keep_files_) return;
  // The folders of a table that exists stay, since another writer may be about to use them.
  if (!read_) new_files_.insert(new_files_.end(), new_folders_.rbegin(), new_folders_.rend());
  for (const std::string& path : new_files_) {
    try {
      table_->GetLog().Storage().Delete(path);
    } catch (const Error&) {
      continue;  // no commit names it, so it is harmless
    }
  }
}

std::vector<ColumnPath> Transaction::ClusteringColumns() const {
  const auto staged = actions_.domains.find(kClusteringDomain);
  if (staged == actions_.domains.end() && read_) return read_->ClusteringColumns();
  Snapshot after;
  if (staged != actions_.domains.end()) after.domains[staged->first] = staged->second.value_or("");
  return after.ClusteringColumns();
}

void Transaction::SetDefinition(Definition definition) {
  earlier_definitions_.push_back(
      std::exchange(definition_, std::make_shared<Definition>(std::move(definition))));
  actions_.protocol = definition_->protocol;
  actions_.metadata = definition_->metadata;
  if (read_ && read_->definition->protocol == actions_.protocol) actions_.protocol.reset();
}

void Transaction::CreateFolders(const std::string& folder) {
  std::ranges::move(table_->GetLog().Storage().CreateFolders(folder),
                    std::back_inserter(new_folders_));
}

std::string Transaction::NewFile(const std::string& relative_path) {
  std::string path = table_->Root() + "/" + relative_path;
  // Parts of a name come from the log, and a file of a failed commit is deleted.
  if (path.find("/../") != std::string::npos || path.find('\0') != std::string::npos) {
    throw Error(ErrorKind::kInvalidData, "{:?} cannot be a new file of the table '{}'",
                relative_path, table_->Root());
  }
  const std::scoped_lock lock(files_mutex_);
  // The log's folder comes first, so that what a crash leaves is known for an unfinished table.
  if (!read_) CreateFolders(table_->GetLog().Folder());
  CreateFolders(ParentOf(path));
  new_files_.push_back(path);
  return path;
}

void Transaction::Add(DataFile file) {
  actions_.adds.push_back(std::make_shared<DataFile>(std::move(file)));
}

void Transaction::AddChangeFile(DataFile file) {
  file.data_change = false;
  file.stats.clear();
  actions_.change_files.push_back(std::make_shared<DataFile>(std::move(file)));
}

void Transaction::Remove(const DataFile& file, bool data_change) {
  if (data_change && read_->definition->Enabled(property::kAppendOnly)) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CANNOT_MODIFY_APPEND_ONLY] '{}' only allows appends. To change its rows, "
                "first set {} = false",
                table_->Root(), property::kAppendOnly);
  }
  auto tombstone = std::make_shared<DataFile>(file);
  tombstone->time = NowMs();
  tombstone->data_change = data_change;
  actions_.removes.push_back(std::move(tombstone));
}

void Transaction::SetAppVersion(const std::string& id, int64_t version) {
  actions_.app_versions[id] = {.version = version, .last_updated = NowMs()};
}

void Transaction::SetDomain(std::string_view domain, std::optional<std::string> configuration) {
  actions_.domains[std::string(domain)] = std::move(configuration);
}

Isolation Transaction::IsolationLevel() const {
  const bool has_files = !actions_.adds.empty() || !actions_.removes.empty();
  if (has_files && !actions_.metadata && !ChangesData(actions_.adds) &&
      !ChangesData(actions_.removes)) {
    return Isolation::kSnapshot;
  }
  return definition_->Property(property::kIsolation) == "WriteSerializable"
             ? Isolation::kWriteSerializable
             : Isolation::kSerializable;
}

void Transaction::SyncFiles() {
  const Log& log = table_->GetLog();
  if (!read_) CreateFolders(log.Folder());
  // Up to the root, since a folder that another writer made may not be durable yet.
  std::set<std::string> folders;
  for (std::string path : new_files_) {
    while (path.size() > log.Root().size()) {
      path = ParentOf(path);
      if (!folders.insert(path).second) break;
    }
  }
  for (const std::string& folder : new_folders_) folders.insert(ParentOf(folder));
  std::vector<std::string> paths = new_files_;
  paths.insert(paths.end(), folders.rbegin(), folders.rend());
  log.Storage().Sync(paths);
}

// Adds all that depends on the version, and so is done again after each lost race.
Actions Transaction::Stamp(const Operation& operation, int64_t version, int64_t row_id_mark) const {
  Actions actions = actions_;
  if (Supports(definition_->protocol, "rowTracking") &&
      definition_->Property("delta.rowTrackingSuspended") != "true") {
    AssignRowIds(actions, version, row_id_mark);
  }

  JsonObject info;
  int64_t time = NowMs();
  if (definition_->Enabled(property::kCommitTimes)) {
    const Log& log = table_->GetLog();
    if (read_ && log.Storage().Examine(log.CommitPath(version - 1))) {
      time = std::max(time, CommitTime(log, *read_->definition, version - 1) + 1);
    }
    if (read_ && actions.metadata && !read_->definition->Enabled(property::kCommitTimes)) {
      StringMap& properties = actions.metadata->configuration;
      properties[std::string(property::kCommitTimesVersion)] = std::to_string(version);
      properties[std::string(property::kCommitTimesSince)] = std::to_string(time);
    }
    info.Number("inCommitTimestamp", time);
  }
  info.Number("timestamp", time).Text("operation", operation.name);
  info.Raw("operationParameters", JsonMap(operation.parameters));
  if (read_) info.Number("readVersion", read_->version);
  constexpr std::array kLevels = {"Serializable", "WriteSerializable", "SnapshotIsolation"};
  info.Text("isolationLevel", kLevels[static_cast<size_t>(IsolationLevel())]);
  info.Flag("isBlindAppend", reads_.empty() && actions.removes.empty());
  JsonObject metrics;
  for (const auto& [name, number] : operation.metrics) metrics.Text(name, std::to_string(number));
  info.Raw("operationMetrics", metrics.Json());
  if (definition_->Enabled(property::kRowTracking)) {
    info.Raw("tags", JsonMap({{"delta.rowTracking.preserved", "true"}}));
  }
  info.Number(kActionCount, ActionCount(actions));
  actions.commit_info =
      info.Text("engineInfo", "Lakelet/" LAKELET_VERSION).Text("txnId", id_).Json();
  return actions;
}

bool Transaction::Publish(const Actions& actions, int64_t version) {
  const Log& log = table_->GetLog();
  const std::string path = log.CommitPath(version);
  const std::string text = fmt::format("{}\n", fmt::join(ActionLines(actions), "\n"));
  keep_files_ = true;  // until it is certain that no commit names them
  try {
    // A store that repeats a request can report our own commit as a rival's.
    keep_files_ = log.Storage().PutIfAbsent(path, text) || log.Storage().ReadAll(path) == text;
  } catch (const Error& error) {
    keep_files_ = log.Storage().Examine(path) && log.Storage().ReadAll(path) == text;
    if (!keep_files_) throw;
    throw UnsyncedCommit(error, version);
  }
  return keep_files_;
}

// The name of a commit that has been cleaned from the log is free, but no reader would see it.
void Transaction::CheckNotCleanedAway(int64_t version) const {
  const Log& log = table_->GetLog();
  if (!read_ || log.Storage().Examine(log.CommitPath(version - 1))) return;
  if (log.List().Latest() < version) return;
  throw Conflict(ErrorKind::kQuery,
                 "[DELTA_CONCURRENT_WRITE] The log of '{}' no longer reaches back to version {}. "
                 "Nothing was changed: run the statement again",
                 log.Root(), read_->version);
}

int64_t Transaction::Commit(const Operation& operation) {
  SyncFiles();
  const Log& log = table_->GetLog();
  int64_t version = read_ ? read_->version + 1 : 0;
  int64_t row_id_mark = read_ ? RowIdMark(read_->domains, -1) : -1;
  std::optional<ConflictChecker> checker;
  while (true) {
    if (!log.Storage().Examine(log.CommitPath(version))) {
      CheckNotCleanedAway(version);
      if (Publish(Stamp(operation, version, row_id_mark), version)) break;
    }
    if (!checker) checker.emplace(log.Root(), read_.get(), reads_, actions_, IsolationLevel());
    const Actions winner = log.ReadCommit(version);
    checker->Check(winner, version++);
    if (const bool restores = operation.name == "RESTORE"; restores || !new_files_.empty()) {
      CheckPastVacuum(log.Root(), winner, restores, began_ms_);
    }
    row_id_mark = RowIdMark(winner.domains, row_id_mark);
  }
  const int64_t interval = CheckpointInterval(*definition_);
  if (version > 0 && interval > 0 && version % interval == 0) Checkpoint(*table_, version);
  return version;
}

}  // namespace lakelet::delta
