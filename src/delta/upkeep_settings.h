#pragma once

#include <cstdint>
#include <string>

#include "delta/definition.h"

// The table properties that steer upkeep, with their defaults.
namespace lakelet::delta {

inline constexpr int64_t kHourMs = 3'600'000;

// Each throws if the property is not a duration, since a guess could delete too much.
int64_t FileRetentionMs(const Definition& table);
int64_t LogRetentionMs(const Definition& table);

int64_t TargetFileBytes(const Definition& table);

// The commits from one checkpoint to the next. Not positive if the table wants none.
int64_t CheckpointInterval(const Definition& table);

bool CleansItsLog(const Definition& table);
bool CompactsItself(const Definition& table);

// "7 days", "36 hours"
std::string DurationText(int64_t milliseconds);

}  // namespace lakelet::delta
