#include "delta/vacuum_fence.h"

#include "base/clock.h"
#include "delta/conflicts.h"
#include "delta/text.h"
#include "delta/upkeep_settings.h"

namespace lakelet::delta {
namespace {

constexpr const char* kOldestVersion = "oldestReadableVersion";
constexpr const char* kNewestOrphan = "newestOrphanMillis";

// The times of files can lag the clock.
constexpr int64_t kClockSlackMs = 2000;

// A vacuum that has not ended by then was killed.
constexpr int64_t kLongestVacuumMs = kHourMs;

// Zero for another engine's vacuum, which does not say.
int64_t Parameter(const Actions& commit, const char* name) {
  const auto text = JsonText(commit.commit_info, fmt::format("/operationParameters/{}", name));
  return ParseInteger(text.value_or("")).value_or(0);
}

}  // namespace

StringMap VacuumReach::Parameters() const {
  StringMap parameters = {{kOldestVersion, std::to_string(oldest_version)}};
  if (newest_orphan_ms > 0) parameters[kNewestOrphan] = std::to_string(newest_orphan_ms);
  return parameters;
}

void CheckPastVacuum(std::string_view root, const Actions& winner, bool restores,
                     int64_t began_ms) {
  if (JsonText(winner.commit_info, "/operation") != kVacuumStart) return;
  if (!restores && Parameter(winner, kNewestOrphan) < began_ms - kClockSlackMs) return;
  throw Conflict(ErrorKind::kQuery,
                 "[DELTA_CONCURRENT_WRITE] A vacuum of '{}' began meanwhile, and may delete files "
                 "that this would add. Nothing was changed: run the statement again",
                 root);
}

void CheckNoVacuumRuns(const Log& log, const Snapshot& latest, int64_t version) {
  std::set<int64_t> ended;
  for (int64_t v = latest.version; v > version; --v) {
    const std::optional<storage::FileVersion> file = log.Storage().Examine(log.CommitPath(v));
    if (!file || file->modified_ns / 1'000'000 < NowMs() - kLongestVacuumMs) return;
    const Actions commit = log.ReadCommit(v);
    const std::optional<std::string> operation = JsonText(commit.commit_info, "/operation");
    if (operation == kVacuumEnd) ended.insert(Parameter(commit, kVacuumStartVersion));
    if (operation != kVacuumStart || ended.contains(v)) continue;
    if (const int64_t oldest = Parameter(commit, kOldestVersion); version < oldest) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_RESTORE_MISSING_FILES] The files of version {} of '{}' are being "
                  "vacuumed. Choose version {} or later. If that vacuum was killed, its claim "
                  "lapses an hour after it began",
                  version, log.Root(), oldest);
    }
  }
}

}  // namespace lakelet::delta
