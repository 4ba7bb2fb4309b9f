#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "base/threads.h"
#include "jobs/active_run.h"
#include "jobs/dynamic_values.h"
#include "jobs/ledger.h"

namespace lakelet::jobs {

struct Assignment {
  Run run;  // of an iteration, the one that has its for_each_task
  Attempt attempt;
  std::shared_ptr<const std::atomic<bool>> stop;  // once it is set, the work must end soon
};

struct Ending {
  Result result = Result::kSuccess;
  std::string message;
  Json output;  // members of the reply to get-output
  Json rows;    // see Attempt
};

// What the scheduler leaves to its host. Each may throw, which fails the task.
struct Host {
  Workspace workspace;

  // Does the work of any task but a condition, a for-each or a run_job_task, on a thread of its
  // own.
  std::function<Ending(const Assignment&)> work;

  // The run that a resolved run_job_task asks for. It must not call the scheduler.
  std::function<Plan(const Json& task)> plan_job;
};

struct Repair {
  int64_t latest_id = 0;  // of the run's last repair, so that two are not made by mistake
  std::vector<std::string> keys;
  bool all_failed = false;
  bool dependents = false;  // even those that succeeded
};

// Carries runs through their graphs. Every change of state is in the ledger before the work that
// follows from it starts, so readers need only the ledger. Callable from any thread. A request
// that cannot be taken throws Error.
class Scheduler {
 public:
  Scheduler(Ledger& ledger, Host host);
  ~Scheduler();

  // Returns the run's id, which is an earlier run's if that had the same idempotency token.
  int64_t Start(Plan plan);

  // Runs tasks of a run that is over again, by `plan`, whose run has that one's id. Returns the
  // repair's id.
  int64_t StartRepair(Plan plan, const Repair& repair);

  // Of a run or an attempt. It returns at once, and does nothing to one that is over.
  void Cancel(int64_t id);
  void CancelAll(const std::function<bool(const Run&)>& chosen);

  // Returns the ids of the attempts that went with it. Refuses a run that is not over.
  std::vector<int64_t> Delete(int64_t run_id);

  // For the code of a running attempt: a value for later tasks, the values of another task in its
  // run (nothing if there is no such task), and what it is waiting for.
  void SetValue(int64_t attempt_id, const std::string& key, const Json& value);
  std::optional<Json> ValuesOf(int64_t attempt_id, const std::string& task_key);
  void Report(int64_t attempt_id, std::string message);

  // Ends every run as a failure, waits for the workers, and takes no more.
  void Stop();

 private:
  struct Place {
    ActiveRun* run;
    size_t index;

    Step& operator*() const { return run->steps[index]; }
    Step* operator->() const { return &run->steps[index]; }
  };

  // Runs, in scheduler.cc. All of these are called under the lock.
  std::unique_ptr<ActiveRun> NewRun(Plan plan);
  void AddStep(ActiveRun& run, const Task& task, Attempt attempt, int64_t number);
  void Activate(std::unique_ptr<ActiveRun> run, bool at_once);
  void Admit(ActiveRun& run);
  void Advance(ActiveRun& run);
  void End(ActiveRun& run);
  void StopRun(ActiveRun& run, Result as);
  void Pump();
  bool Flush();
  void SetAlarm(int64_t id, int64_t& alarm_ms, int64_t at_ms);
  void KeepTime();

  // Attempts, in attempts.cc.
  void Begin(Place step);
  void Launch(Place step);
  void Iterate(Place step);
  void StartChild(Place step, std::unique_ptr<ActiveRun> child);
  void AssignWorkers();
  void StartWorker(int64_t attempt_id);
  void Finish(Place step, Ending ending);
  void StopStep(Place step, Result as);
  ActiveRun& JobRunOf(Place step);
  const Attempt* Latest(Place step, const std::string& key);
  Place Running(int64_t attempt_id);
  void Note(Place step) { unsaved_.attempts[step->attempt.id] = step->attempt; }

  Ledger& ledger_;
  const Host host_;

  std::mutex mutex_;
  std::map<int64_t, std::unique_ptr<ActiveRun>> runs_;
  std::map<int64_t, Place> places_;  // of the attempts that are not over
  std::set<int64_t> stirred_;        // runs that may be able to go on
  std::deque<int64_t> pending_;      // attempts that wait for a worker
  std::vector<int64_t> assigned_;    // and those that have one, but are not in the ledger yet
  size_t working_ = 0;
  std::atomic<size_t> returning_ = 0;             // workers that are done, and wait for the lock
  std::set<std::pair<int64_t, int64_t>> alarms_;  // a time, and the id of a run or an attempt
  Ledger::Changes unsaved_;
  bool stopping_ = false;

  std::condition_variable alarm_set_;
  Threads workers_;
  std::thread timer_;
};

}  // namespace lakelet::jobs
