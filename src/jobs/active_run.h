#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "jobs/graph.h"
#include "jobs/run.h"

namespace lakelet::jobs {

// What it takes to start a run.
struct Plan {
  Run run;  // without ids and states
  Graph graph;
  int64_t timeout_ms = 0;
  size_t most_runs = SIZE_MAX;  // of its job, at once
  bool queues = false;          // past that; otherwise it is skipped
};

// A task in a run, or an iteration.
struct Step {
  const Task* task = nullptr;
  Attempt attempt;   // the latest
  size_t unmet = 0;  // dependencies that are not over
  int64_t retries = 0;
  int64_t alarm_ms = 0;           // when it times out, or is tried again
  int64_t repaired_child_id = 0;  // the iterations of its last attempt, of which some may stand
  bool begun = false;
  Result stopped_as = Result::kNone;
  std::shared_ptr<std::atomic<bool>> stop;  // while a worker has it
};

// The bookkeeping of a run that is not over: which steps can begin, and what they add up to. It
// starts nothing itself.
struct ActiveRun {
  explicit ActiveRun(Plan given) : plan(std::move(given)) {}

  // Call once `steps` is filled in. Those that are over already stand.
  void Link();

  // Call when a step is over for good.
  void Settle(size_t index);

  // kNone if the step is to run, and otherwise the result with which it is skipped.
  Result VerdictOn(size_t index) const;

  // Ends the run's pass by how its steps ended.
  void Conclude();

  bool IsIterations() const { return plan.run.type == kIterations; }

  Plan plan;
  std::vector<Step> steps;
  std::deque<size_t> ready;
  size_t open = 0;  // steps that are not over
  size_t busy = 0;  // and of those, the ones that have begun
  size_t concurrency = SIZE_MAX;
  size_t depth = 0;
  int64_t alarm_ms = 0;
  Result stopped_as = Result::kNone;
};

}  // namespace lakelet::jobs
