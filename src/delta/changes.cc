#include "delta/changes.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "delta/deletion_vector.h"
#include "delta/paths.h"

namespace lakelet::delta {
namespace {

// Whether files of the type `old` read as `now` with nothing lost or misplaced.
bool ReadsAs(const Type& old, const Type& now) {
  if (!old.IsNested()) return TypeName(old) == TypeName(now) || CanWiden(old, now);
  return old.id == now.id && std::ranges::all_of(old.fields, [&](const Field& field) {
           const Field* same = FindField(now, {field.name});
           return same != nullptr && same->physical_name == field.physical_name &&
                  ReadsAs(field.type, same->type);
         });
}

void CheckVersion(const Definition& then, const Definition& now, int64_t version,
                  const std::string& root) {
  if (!then.Enabled(property::kChangeFeed)) {
    throw Error(
        ErrorKind::kQuery,
        "[DELTA_MISSING_CHANGE_DATA] '{}' did not record its changes at version {}. It does "
        "from the version that sets {} = true",
        root, version, property::kChangeFeed);
  }
  if (!ReadsAs(then.schema, now.schema) ||
      then.metadata.partition_columns != now.metadata.partition_columns) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE] A column of '{}' was renamed, "
                "dropped or changed after version {}. Read the changes before and after that apart",
                root, version);
  }
}

void AddDifference(const Log& log, const DataFile& more, const DataFile& fewer, Change change,
                   std::vector<Change>& changes) {
  RowSet rows = ReadDeletedRows(log.Storage(), log.Root(), more);
  rows.Remove(ReadDeletedRows(log.Storage(), log.Root(), fewer));
  if (rows.Size() == 0) return;
  change.only = std::make_shared<RowSet>(std::move(rows));
  changes.push_back(std::move(change));
}

std::vector<Change> ChangesOf(const Log& log, const Actions& commit) {
  std::vector<Change> changes;
  for (const FilePtr& file : commit.change_files) changes.push_back({.file = file});
  if (!changes.empty()) return changes;

  std::unordered_map<std::string, FilePtr> added;
  for (const FilePtr& file : commit.adds) {
    if (file->data_change) added.emplace(ResolveUri(log.Root(), file->path), file);
  }
  for (const FilePtr& removed : commit.removes) {
    if (!removed->data_change) continue;
    if (const auto pair = added.extract(ResolveUri(log.Root(), removed->path))) {
      const FilePtr& file = pair.mapped();
      AddDifference(log, *file, *removed, {.file = file, .type = "delete"}, changes);
      AddDifference(log, *removed, *file, {.file = file, .type = "insert"}, changes);
    } else {
      changes.push_back({.file = removed, .type = "delete"});
    }
  }
  for (const FilePtr& file : commit.adds) {
    if (added.contains(ResolveUri(log.Root(), file->path))) {
      changes.push_back({.file = file, .type = "insert"});
    }
  }
  return changes;
}

}  // namespace

ChangeFeed ReadChanges(Table& table, const CommitTimes& times, int64_t first, int64_t last) {
  const int64_t latest = times.Latest()->version;
  if (first > latest) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CDC_START_VERSION_AFTER_LATEST] The newest version of '{}' is {}, so its "
                "changes cannot start at {}",
                table.Root(), latest, first);
  }
  if (first > last) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_INVALID_CDC_RANGE] The changes start at version {}, after their end at {}",
                first, last);
  }
  last = std::min(last, latest);
  ChangeFeed feed{.definition = (last == latest ? times.Latest() : table.At(last))->definition};
  Definition then = *table.At(first)->definition;
  for (int64_t version = first; version <= last; ++version) {
    const Actions commit = table.GetLog().ReadCommit(version);
    if (version == first || commit.metadata || commit.protocol) {
      then = Definition::Load(commit.protocol.value_or(then.protocol),
                              commit.metadata.value_or(then.metadata));
      CheckVersion(then, *feed.definition, version, table.Root());
    }
    const int64_t time = times.TimeOf(version);
    for (Change& change : ChangesOf(table.GetLog(), commit)) {
      if (!change.file->extended && !then.metadata.partition_columns.empty()) {
        throw Error(ErrorKind::kInvalidData,
                    "Version {} of '{}' removes '{}' without saying which partition it was in",
                    version, table.Root(), change.file->path);
      }
      change.version = version;
      change.time = time;
      feed.changes.push_back(std::move(change));
    }
  }
  return feed;
}

}  // namespace lakelet::delta
