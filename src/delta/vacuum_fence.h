#pragma once

#include <cstdint>
#include <string_view>

#include "delta/log.h"
#include "delta/snapshot.h"

// VACUUM START is a fence. A vacuum spares what was committed before it, and what comes after it
// must not bring into the table a file that the vacuum is about to delete.
namespace lakelet::delta {

inline constexpr std::string_view kVacuumStart = "VACUUM START";
inline constexpr std::string_view kVacuumEnd = "VACUUM END";

// The parameter of VACUUM END that tells which vacuum it ends, since they can overlap.
inline constexpr const char* kVacuumStartVersion = "startVersion";

// What VACUUM START says of the files that will go.
struct VacuumReach {
  int64_t oldest_version = 0;    // that keeps all its files
  int64_t newest_orphan_ms = 0;  // the time of the newest that no commit names

  StringMap Parameters() const;
};

// Throws Conflict if `winner` starts a vacuum that may delete what a commit in the making would
// add: old files if it `restores`, or else files that it has written since `began_ms`.
void CheckPastVacuum(std::string_view root, const Actions& winner, bool restores, int64_t began_ms);

// Throws if a vacuum is at this moment deleting the files of `version`.
void CheckNoVacuumRuns(const Log& log, const Snapshot& latest, int64_t version);

}  // namespace lakelet::delta
