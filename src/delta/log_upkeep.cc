#include "delta/log_upkeep.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "delta/features.h"
#include "delta/history.h"
#include "delta/inventory.h"
#include "delta/text.h"
#include "delta/upkeep_settings.h"

namespace lakelet::delta {
namespace {

constexpr size_t kVersionDigits = 20;

// A commit is safe because its name can be taken only once, so a name stays taken for longer than a
// writer can be about to take it.
constexpr int64_t kShortestRetentionMs = kHourMs;

// By then the writer of a sidecar or of a temporary file has published it, or has died.
constexpr int64_t kAbandonedMs = 24 * kHourMs;

// The last of the log's first commits that are all older than its retention, or -1.
int64_t NewestExpired(const Log& log, const Definition& table, const LogListing& listing) {
  const int64_t cutoff = NowMs() - std::max(LogRetentionMs(table), kShortestRetentionMs);
  int64_t expired = -1;
  for (const int64_t version : listing.commits) {
    if (CommitTime(log, table, version) > cutoff) break;
    expired = version;
  }
  return expired;
}

// Below this version the log may only be deleted all at once.
int64_t ProtectedBefore(const Definition& table) {
  if (!Supports(table.protocol, "checkpointProtection")) return 0;
  const auto version = table.Property("delta.requireCheckpointProtectionBeforeVersion");
  return ParseInteger(version.value_or("0")).value_or(INT64_MAX);
}

// Whether it can stand in for all the commits before it.
bool IsSound(const Log& log, const LogListing::Checkpoint& checkpoint) {
  try {
    log.ReadCheckpoint(checkpoint);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void DeleteWithChecksum(storage::Storage& storage, const std::string& path) {
  storage.Delete(path);
  storage.Delete(ChecksumPath(path));
}

void DeleteIfAbandoned(storage::Storage& storage, const std::string& path) {
  const std::optional<storage::FileVersion> file = storage.Examine(path);
  if (file && file->modified_ns / 1'000'000 < NowMs() - kAbandonedMs) {
    DeleteWithChecksum(storage, path);
  }
}

void DeleteUnusedSidecars(const Log& log) {
  std::set<std::string> used;  // by name, however a checkpoint spells the path
  for (const LogListing::Checkpoint& checkpoint : log.List().checkpoints) {
    for (const std::string& path : log.SidecarsOf(checkpoint)) {
      used.insert(path.substr(path.rfind('/') + 1));
    }
  }
  const std::string folder = log.Folder() + "/_sidecars/";
  for (const auto& [name, kind] : log.Storage().List(folder)) {
    if (kind == storage::EntryKind::kFile && name.ends_with(".parquet") && !used.contains(name)) {
      DeleteIfAbandoned(log.Storage(), folder + name);
    }
  }
}

// Whether a file of the log, other than a commit, is of no use from the version `kept` on.
bool IsObsolete(std::string_view name, int64_t kept) {
  const std::optional<int64_t> version = ParseInteger(name.substr(0, kVersionDigits));
  if (!version || name.size() < kVersionDigits) return false;
  name.remove_prefix(kVersionDigits);
  if (name.ends_with(".compacted.json")) return *version <= kept;
  const bool checkpoint =
      name.starts_with(".checkpoint.") && (name.ends_with(".parquet") || name.ends_with(".json"));
  return *version < kept && (checkpoint || name == ".crc");
}

}  // namespace

void CleanLog(const Log& log, const Definition& table) {
  if (!CleansItsLog(table)) return;
  const LogListing listing = log.List();
  const int64_t expired = NewestExpired(log, table, listing);
  const auto kept = std::ranges::find_if(listing.checkpoints, [&](const auto& checkpoint) {
    const int64_t version = checkpoint.version;
    const bool frees_any = version <= expired && (*listing.commits.begin() < version ||
                                                  listing.checkpoints.back().version < version);
    return frees_any && version >= ProtectedBefore(table) && IsSound(log, checkpoint);
  });
  if (kept == listing.checkpoints.end()) return;

  storage::Storage& storage = log.Storage();
  // Its writer may not have synced it.
  std::vector<std::string> needed = log.SidecarsOf(*kept);
  for (const std::string& name : kept->names) needed.push_back(log.Folder() + "/" + name);
  needed.push_back(log.Folder());
  storage.Sync(needed);

  // Oldest first, so that the log never has a gap.
  for (const int64_t version : listing.commits) {
    if (version < kept->version) DeleteWithChecksum(storage, log.CommitPath(version));
  }
  bool has_sidecars = false;
  for (const auto& [name, kind] : storage.List(log.Folder())) {
    const std::string path = log.Folder() + "/" + name;
    if (kind == storage::EntryKind::kFolder && name == "_sidecars") has_sidecars = true;
    if (kind != storage::EntryKind::kFile) continue;
    if (IsObsolete(name, kept->version)) DeleteWithChecksum(storage, path);
    if (name.starts_with('.') && name.ends_with(".tmp")) DeleteIfAbandoned(storage, path);
  }
  if (has_sidecars) DeleteUnusedSidecars(log);
}

void Checkpoint(Table& table, int64_t version) {
  try {
    SnapshotPtr snapshot = table.Latest();
    const std::shared_ptr<const Definition> newest = snapshot->definition;
    if (snapshot->version != version) snapshot = table.At(version);
    CheckWritable(*newest);
    table.GetLog().WriteCheckpoint(version, snapshot->CheckpointActions(NowMs()));
    CleanLog(table.GetLog(), *newest);
  } catch (const std::exception&) {
    return;
  }
}

int64_t CommitsSinceCheckpoint(const LogListing& listing) {
  return listing.Latest().value_or(-1) -
         (listing.checkpoints.empty() ? -1 : listing.checkpoints.front().version);
}

void CheckpointIfBehind(Table& table) {
  const SnapshotPtr latest = table.Latest();
  const int64_t interval = CheckpointInterval(*latest->definition);
  if (interval > 0 && CommitsSinceCheckpoint(table.GetLog().List()) > interval) {
    Checkpoint(table, latest->version);
  }
}

}  // namespace lakelet::delta
