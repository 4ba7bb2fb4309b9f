#pragma once

#include <cstddef>

// docs/jobs.md states each.
namespace lakelet::jobs::limits {

inline constexpr size_t kTasksInJob = 1000;  // and items in each of its other lists
inline constexpr size_t kParameterBytes = size_t{256} << 10;
inline constexpr size_t kIterations = 10'000;
inline constexpr size_t kIterationsBytes = size_t{256} << 20;  // each has a copy of the settings
inline constexpr size_t kUnfinishedRuns = 2000;
inline constexpr size_t kNestedRuns = 16;

// Of those past the first limit, the one that has waited longest is next. A notebook that another
// has called cannot wait, since its caller does.
inline constexpr size_t kWorkingTasks = 32;
inline constexpr size_t kCalledNotebooks = 128;

inline constexpr size_t kValueBytes = size_t{48} << 10;
inline constexpr size_t kValuesOfTask = 250;
inline constexpr size_t kResolvedBytes = size_t{4} << 20;
inline constexpr size_t kOutputRows = 1000;
inline constexpr size_t kOutputBytes = size_t{5} << 20;

}  // namespace lakelet::jobs::limits
