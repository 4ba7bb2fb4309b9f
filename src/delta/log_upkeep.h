#pragma once

#include <cstdint>

#include "delta/table.h"

// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#metadata-cleanup
namespace lakelet::delta {

// Writes the checkpoint of a version, and then cleans the log. A failure is not reported: commits
// stand without it, and readers replay the log until the next checkpoint.
void Checkpoint(Table& table, int64_t version);

// The same for the newest version, if a writer left out a checkpoint that was due.
void CheckpointIfBehind(Table& table);

// Deletes what comes before the newest checkpoint that is older than the log's retention, so every
// version that was current within that time can still be rebuilt. Safe to stop at any step.
void CleanLog(const Log& log, const Definition& table);

int64_t CommitsSinceCheckpoint(const LogListing& listing);

}  // namespace lakelet::delta
