#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "delta/table.h"

namespace lakelet::delta {

// The time of each commit that is still in the log, in milliseconds. Times rise with versions. They
// are in-commit timestamps where the table has them, and else the times of the commit files.
class CommitTimes {
 public:
  explicit CommitTimes(Table& table);

  const SnapshotPtr& Latest() const { return latest_; }

  // The versions whose commit files exist are those from First to Latest.
  int64_t First() const { return first_; }

  int64_t TimeOf(int64_t version) const;

  // The newest version at or before `time`. It is below First if there is none.
  int64_t AtOrBefore(int64_t time) const;

  // The version for TIMESTAMP AS OF. Throws if `time` is outside the versions that can be read.
  int64_t VersionAsOf(int64_t time) const;

 private:
  const Log& log_;
  SnapshotPtr latest_;
  int64_t first_ = 0;
  int64_t earliest_readable_ = 0;
  std::vector<int64_t> file_times_;  // from first_, until in-commit timestamps begin
};

// The time of one commit, without regard to those before it.
int64_t CommitTime(const Log& log, const Definition& table, int64_t version);

}  // namespace lakelet::delta
