#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "storage/storage.h"

namespace lakelet::delta {

// Checkpoints are Parquet, which this layer leaves to its host. Callable from any thread.
class CheckpointCodec {
 public:
  virtual ~CheckpointCodec() = default;

  // Adds the actions in a checkpoint, a part of one or a sidecar to `actions`.
  virtual void Read(const std::string& path, Actions& actions) = 0;

  // Writes a new file with a row for each action.
  virtual void Write(const std::string& path, const Actions& actions) = 0;
};

// The names in a log folder. Entries that match no pattern of the protocol are left out.
struct LogListing {
  struct Checkpoint {
    int64_t version = 0;
    std::vector<std::string> names;  // all its parts
  };

  std::set<int64_t> commits;
  std::vector<Checkpoint> checkpoints;     // complete ones, newest first
  std::map<int64_t, int64_t> compactions;  // the furthest last version for each first version

  // Nothing if the log is empty.
  std::optional<int64_t> Latest() const;

  // The oldest version from which every later one can be rebuilt.
  int64_t Earliest() const;
};

// The files of one table's `_delta_log`. Callable from any thread.
class Log {
 public:
  Log(storage::Storage& storage, CheckpointCodec& codec, std::string root)
      : storage_(storage), codec_(codec), root_(std::move(root)) {}

  storage::Storage& Storage() const { return storage_; }
  const std::string& Root() const { return root_; }
  std::string Folder() const { return root_ + "/_delta_log"; }
  std::string CommitPath(int64_t version) const;

  LogListing List() const;
  Actions ReadCommit(int64_t version) const;
  Actions ReadCompaction(int64_t first, int64_t last) const;
  Actions ReadCheckpoint(const LogListing::Checkpoint& checkpoint) const;

  // The paths of the files in which a V2 checkpoint keeps its file actions.
  std::vector<std::string> SidecarsOf(const LogListing::Checkpoint& checkpoint) const;

  // Publishes a checkpoint in one step, and then points `_last_checkpoint` at it.
  void WriteCheckpoint(int64_t version, const Actions& actions) const;

 private:
  void ReadFile(const std::string& path, Actions& actions) const;

  storage::Storage& storage_;
  CheckpointCodec& codec_;
  std::string root_;
};

}  // namespace lakelet::delta
