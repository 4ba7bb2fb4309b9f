#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/error.h"
#include "delta/skipping.h"
#include "delta/snapshot.h"

namespace lakelet::delta {

// Another writer's commit made ours invalid. Nothing was committed, so the work can be done again.
class Conflict : public Error {
 public:
  using Error::Error;
};

enum class Isolation : uint8_t {
  kSerializable,
  kWriteSerializable,  // rows that others append blindly do not count as missed
  kSnapshot,           // for commits that leave the rows as they were
};

// Checks a commit against those that won the race for its version.
class ConflictChecker {
 public:
  // `read` is the snapshot that the work began from, or null for a new table. `reads` has a
  // predicate for each scan of it. All must outlive the checker.
  ConflictChecker(std::string root, const Snapshot* read, const std::vector<Predicate>& reads,
                  const Actions& mine, Isolation isolation);

  // Throws Conflict.
  void Check(const Actions& winner, int64_t version);

 private:
  bool WasRead(const DataFile& file) const;

  std::string root_;
  const Snapshot* read_;
  const Actions& mine_;
  Isolation isolation_;
  std::vector<FileFilter> filters_;
  std::unordered_set<std::string> files_read_;
  std::unordered_set<std::string> files_changed_;
};

}  // namespace lakelet::delta
