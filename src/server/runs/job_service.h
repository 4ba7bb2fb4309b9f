#pragma once

#include <memory>

#include "jobs/ledger.h"
#include "jobs/scheduler.h"
#include "server/context.h"
#include "server/records.h"
#include "server/runs/workers.h"

namespace lakelet::server {

// What the routes of the Jobs API share.
struct JobService {
  explicit JobService(Context& shared);

  Context& context;
  const Records definitions;
  jobs::Ledger ledger;
  Workers workers;
  jobs::Scheduler scheduler;
};

// In services/: the routes of runs, and those that only a task's own process calls.
void AddJobRuns(Router& router, const std::shared_ptr<JobService>& service);
void AddTaskCalls(Router& router, const std::shared_ptr<JobService>& service);

// Whether a request's version of the API cuts long lists, and queues runs by default.
inline bool IsVersion22(const Call& call) {
  return call.Http().segments.at(1) == "2.2";
}

}  // namespace lakelet::server
