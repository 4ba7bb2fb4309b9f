#pragma once

#include <mutex>
#include <optional>

#include "delta/log.h"
#include "delta/snapshot.h"

namespace lakelet::delta {

// A place where a Delta table is, or may come to be. It keeps the newest snapshot, and refreshes it
// by reading only new commits. Callable from any thread.
class Table {
 public:
  // `root` is as CanonicalRoot gives it.
  Table(storage::Storage& storage, CheckpointCodec& codec, std::string root)
      : log_(storage, codec, std::move(root)) {}

  const Log& GetLog() const { return log_; }
  const std::string& Root() const { return log_.Root(); }

  // Null if there is no table here.
  SnapshotPtr Find();

  // Each throws if there is no table here, or no such version.
  SnapshotPtr Latest();
  SnapshotPtr At(int64_t version);

 private:
  SnapshotPtr Build(const LogListing& listing, int64_t version) const;
  SnapshotPtr Finish(Replay replay, int64_t version) const;

  // What identifies the log that `version` belongs to, so that a table made anew is noticed.
  std::optional<storage::FileVersion> Fingerprint(int64_t version) const;

  Log log_;
  std::mutex mutex_;
  SnapshotPtr latest_;
  std::optional<storage::FileVersion> fingerprint_;
};

}  // namespace lakelet::delta
