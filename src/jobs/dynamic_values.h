#pragma once

#include <functional>
#include <string>

#include "jobs/run.h"

// References such as {{job.run_id}} in a task's settings. Everything here throws Error.
namespace lakelet::jobs {

struct Workspace {
  int64_t id = 0;
  std::string url;
};

// What the references of one attempt can see.
struct Scope {
  const Workspace& workspace;
  const Run& run;  // of an iteration, the one that has its for_each_task
  const Attempt& attempt;
  std::function<const Attempt*(const std::string& key)> latest;  // null for no such task
};

// What the attempt is to do: its `sql_task` or the like, with references filled in, under the
// run's overrides, under the job's parameters. Text that is no reference stays as it is, and a
// value is never searched for more.
Json Resolve(const Scope& scope);

}  // namespace lakelet::jobs
