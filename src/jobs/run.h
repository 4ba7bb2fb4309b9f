#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "jobs/graph.h"
#include "jobs/state.h"

// What is kept of a run. Runs and attempts take their ids from one sequence, in order of time.
namespace lakelet::jobs {

using Parameters = std::map<std::string, std::string>;

// The type of the run that holds a for_each_task's iterations, which clients never see.
inline constexpr const char* kIterations = "ITERATIONS";

// The first pass over a run's tasks, or a repair.
struct Pass {
  int64_t id = 0;
  State state;
};

struct Run {
  int64_t id = 0;
  int64_t job_id = 0;     // 0 if it was submitted whole
  int64_t parent_id = 0;  // the attempt that started it, if one did
  std::string name;
  std::string type;     // such as JOB_RUN
  std::string trigger;  // such as ONE_TIME
  std::string idempotency_token;
  Parameters parameters;
  Json settings;   // the job's, without its tasks
  Json overrides;  // of the tasks' own parameters, such as python_params
  int64_t created_ms = 0;
  std::vector<Pass> passes;

  State& Now() { return passes.back().state; }
  const State& Now() const { return passes.back().state; }
};

// One try at one task.
struct Attempt {
  int64_t id = 0;
  int64_t run_id = 0;
  int64_t pass_id = 0;
  int64_t child_id = 0;  // the run that does its work, if another does
  std::string key;
  std::string type;
  size_t position = 0;  // of the task in its job, or of the input in its for-each
  int64_t number = 0;   // of earlier tries
  State state;
  Json settings;
  Json resolved;  // its member `type`, with parameters and dynamic values filled in
  Json input;     // of an iteration, as a list of one, since it can be null

  // What later tasks can refer to.
  std::string outcome;
  Json values;
  Json rows;  // a list of objects, or if there are too many an object that holds the first
};

}  // namespace lakelet::jobs
