#include "delta/table.h"

#include "base/error.h"
#include "delta/commit_check.h"

namespace lakelet::delta {

std::optional<storage::FileVersion> Table::Fingerprint(int64_t version) const {
  return log_.Storage().Examine(log_.CommitPath(version));
}

SnapshotPtr Table::Finish(Replay replay, int64_t version) const {
  try {
    SnapshotPtr snapshot = std::move(replay).Finish(version);
    CheckFileCount(log_.Storage(), log_.CommitPath(version), snapshot->files.size());
    return snapshot;
  } catch (const Error& error) {
    throw Error(error.Kind(), "{} (version {} of '{}')", error.what(), version, Root());
  }
}

SnapshotPtr Table::Build(const LogListing& listing, int64_t version) const {
  // A damaged checkpoint costs only time, as long as an older start and its commits remain.
  Actions start;
  int64_t next = 0;
  std::exception_ptr damage;
  for (const LogListing::Checkpoint& checkpoint : listing.checkpoints) {
    if (checkpoint.version > version) continue;
    try {
      start = log_.ReadCheckpoint(checkpoint);
      next = checkpoint.version + 1;
      break;
    } catch (const Error& error) {
      if (error.Kind() == ErrorKind::kInterrupted) throw;
      if (!damage) damage = std::current_exception();
    }
  }

  Replay replay(Root(), std::move(start));
  while (next <= version) {
    const auto compaction = listing.compactions.find(next);
    if (listing.commits.contains(next) || Fingerprint(next)) {  // a listing can miss a new one
      replay.Apply(log_.ReadCommit(next++));
    } else if (compaction != listing.compactions.end() && compaction->second <= version) {
      // Only in place of commits that are gone: some writers leave these unreconciled.
      replay.Apply(log_.ReadCompaction(next, compaction->second));
      next = compaction->second + 1;
    } else if (damage) {
      std::rethrow_exception(damage);
    } else {
      throw Error(
          ErrorKind::kInvalidData,
          "[{}] Version {} cannot be rebuilt, because '{}' is missing. Restore it from a copy",
          next == 0 ? "DELTA_TRUNCATED_TRANSACTION_LOG" : "DELTA_VERSIONS_NOT_CONTIGUOUS", version,
          log_.CommitPath(next));
    }
  }
  SnapshotPtr snapshot = Finish(std::move(replay), version);
  // Commits that give not even a column are no way round it.
  if (damage && snapshot->definition->schema.fields.empty()) std::rethrow_exception(damage);
  return snapshot;
}

SnapshotPtr Table::Find() {
  const std::scoped_lock lock(mutex_);
  // A gap must not pass for the end of the log, which is too costly to list for each statement.
  const auto ends_at = [&](int64_t version) {
    constexpr int64_t kWidestGap = 10;
    for (int64_t gap = 1; gap <= kWidestGap; ++gap) {
      if (Fingerprint(version + 1 + gap)) return false;
    }
    return true;
  };
  const bool is_same_log = latest_ && fingerprint_ && Fingerprint(latest_->version) == fingerprint_;
  int64_t last = is_same_log ? latest_->version : 0;
  while (is_same_log && Fingerprint(last + 1)) ++last;
  if (is_same_log && ends_at(last)) {
    if (last == latest_->version) return latest_;
    Replay replay(*latest_);
    for (int64_t next = latest_->version + 1; next <= last; ++next) {
      replay.Apply(log_.ReadCommit(next));
    }
    latest_ = Finish(std::move(replay), last);
  } else {
    latest_ = nullptr;
    const LogListing listing = log_.List();
    const std::optional<int64_t> version = listing.Latest();
    if (!version) return nullptr;
    latest_ = Build(listing, *version);
  }
  fingerprint_ = Fingerprint(latest_->version);
  return latest_;
}

SnapshotPtr Table::Latest() {
  if (SnapshotPtr snapshot = Find()) return snapshot;
  if (!log_.Storage().Examine(Root())) {
    throw Error(ErrorKind::kNotFound, "[DELTA_PATH_DOES_NOT_EXIST] '{}' does not exist", Root());
  }
  throw Error(ErrorKind::kNotFound,
              "[DELTA_MISSING_DELTA_TABLE] '{}' is not a Delta table: it has no commits in "
              "_delta_log. CONVERT TO DELTA makes one from a folder of Parquet files",
              Root());
}

SnapshotPtr Table::At(int64_t version) {
  const LogListing listing = log_.List();
  const std::optional<int64_t> latest = listing.Latest();
  if (!latest) return Latest();
  if (version > *latest || version < listing.Earliest()) {
    throw Error(ErrorKind::kNotFound,
                "[DELTA_VERSION_NOT_FOUND] '{}' has no version {}. It has versions {} to {}",
                Root(), version, listing.Earliest(), *latest);
  }
  return Build(listing, version);
}

}  // namespace lakelet::delta
