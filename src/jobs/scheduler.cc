// The life of runs, and the loop that moves everything on.

#include "jobs/scheduler.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "jobs/limits.h"

namespace lakelet::jobs {
namespace {

// Which tasks a repair runs: those asked for, those that are new, and what they had held up.
std::vector<bool> ChooseForRepair(const Graph& graph, const std::vector<Attempt>& earlier,
                                  const Repair& repair) {
  if (repair.all_failed == !repair.keys.empty())
    throw Error(ErrorKind::kUsage, "A repair takes either rerun_tasks or rerun_all_failed_tasks");
  std::vector<bool> chosen;
  for (const Attempt& attempt : earlier)
    chosen.push_back(attempt.id == 0 || (repair.all_failed && IsFailure(attempt.state.result)));
  for (const std::string& key : repair.keys) chosen[graph.IndexOf(key)] = true;
  if (std::ranges::find(chosen, true) == chosen.end())
    throw Error(ErrorKind::kUsage, "No task of the run failed. Name some in rerun_tasks");
  std::vector<bool> below = chosen;
  graph.MarkDownstream(below);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (below[i] && (repair.dependents || earlier[i].state.result != Result::kSuccess))
      chosen[i] = true;
  }
  return chosen;
}

}  // namespace

Scheduler::Scheduler(Ledger& ledger, Host host)
    : ledger_(ledger), host_(std::move(host)), timer_([this] { KeepTime(); }) {}

Scheduler::~Scheduler() {
  Stop();
  timer_.join();
}

int64_t Scheduler::Start(Plan plan) {
  const std::scoped_lock lock(mutex_);
  if (const int64_t earlier = ledger_.FindToken(plan.run.idempotency_token); earlier != 0) {
    if (ledger_.FindRun(earlier)) return earlier;
    throw Error(ErrorKind::kUsage, "Run {}, which had this idempotency_token, was deleted",
                earlier);
  }
  std::unique_ptr<ActiveRun> run = NewRun(std::move(plan));
  for (const Task& task : run->plan.graph.Tasks()) AddStep(*run, task, {}, 0);
  const int64_t id = run->plan.run.id;
  Activate(std::move(run), true);
  Pump();
  return id;
}

int64_t Scheduler::StartRepair(Plan plan, const Repair& repair) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Run> old = ledger_.FindRun(plan.run.id);
  if (!old || !old->Now().IsOver())
    throw Error(ErrorKind::kUsage, "Run {} is not over, so it cannot be repaired", plan.run.id);
  const int64_t latest_id = old->passes.size() == 1 ? 0 : old->passes.back().id;
  if (repair.latest_id != latest_id) {
    throw Error(ErrorKind::kUsage, "The latest_repair_id of run {} is {}", old->id,
                latest_id == 0 ? "to be left out" : std::to_string(latest_id));
  }
  std::vector<Attempt> earlier(plan.graph.Tasks().size());
  for (Attempt& attempt : ledger_.LatestAttemptsOf(old->id)) {
    if (const auto index = plan.graph.Find(attempt.key)) earlier[*index] = std::move(attempt);
  }
  const std::vector<bool> chosen = ChooseForRepair(plan.graph, earlier, repair);

  plan.run.passes = old->passes;
  plan.run.parent_id = 0;
  plan.queues = true;
  std::unique_ptr<ActiveRun> run = NewRun(std::move(plan));
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Task& task = run->plan.graph.Tasks()[i];
    const Attempt& last = earlier[i];
    if (!chosen[i]) {
      run->steps.push_back({.task = &task, .attempt = last});
      continue;
    }
    AddStep(*run, task, {}, last.id == 0 ? 0 : last.number + 1);
    if (IsFailure(last.state.result)) run->steps[i].repaired_child_id = last.child_id;
  }
  const int64_t id = run->plan.run.passes.back().id;
  Activate(std::move(run), true);
  Pump();
  return id;
}

std::unique_ptr<ActiveRun> Scheduler::NewRun(Plan plan) {
  if (stopping_) throw Error(ErrorKind::kInterrupted, "The server is stopping");
  if (runs_.size() >= limits::kUnfinishedRuns)
    throw Error(ErrorKind::kLimit, "{} runs are not over. Let some end, or cancel", runs_.size());
  auto active = std::make_unique<ActiveRun>(std::move(plan));
  Run& run = active->plan.run;
  if (run.parent_id != 0) active->depth = Running(run.parent_id).run->depth + 1;
  if (active->depth > limits::kNestedRuns) {
    throw Error(ErrorKind::kLimit, "Runs can start other runs {} deep at most. Is there a cycle?",
                limits::kNestedRuns);
  }
  run.passes.push_back({ledger_.NewId(), {.life = Life::kQueued, .start_ms = NowMs()}});
  run.id = run.passes[0].id;
  run.created_ms = run.passes[0].state.start_ms;
  return active;
}

void Scheduler::AddStep(ActiveRun& run, const Task& task, Attempt attempt, int64_t number) {
  attempt.id = ledger_.NewId();
  attempt.run_id = run.plan.run.id;
  attempt.pass_id = run.plan.run.passes.back().id;
  attempt.key = task.key;
  attempt.type = task.type;
  attempt.position = run.steps.size();
  attempt.number = number;
  attempt.settings = task.settings;
  run.steps.push_back({.task = &task, .attempt = std::move(attempt)});
}

// With `at_once` it is saved here, so that the caller learns if it cannot be.
void Scheduler::Activate(std::unique_ptr<ActiveRun> active, bool at_once) {
  Plan& plan = active->plan;
  const size_t others = std::ranges::count_if(runs_, [&](const auto& other) {
    return plan.run.job_id != 0 && other.second->plan.run.job_id == plan.run.job_id;
  });
  const bool has_room = others < plan.most_runs;
  const bool is_skipped = !has_room && (!plan.queues || plan.most_runs == 0);
  if (!has_room)
    plan.run.Now().message = fmt::format("The job's max_concurrent_runs is {}", plan.most_runs);
  if (is_skipped) plan.run.Now().End(Result::kTooManyRuns, plan.run.Now().message);

  Ledger::Changes own;
  Ledger::Changes& changes = at_once ? own : unsaved_;
  changes.runs[plan.run.id] = plan.run;
  for (Step& step : active->steps) {
    if (step.attempt.pass_id != plan.run.passes.back().id) continue;
    if (is_skipped) step.attempt.state.End(Result::kTooManyRuns, plan.run.Now().message);
    changes.attempts[step.attempt.id] = step.attempt;
  }
  ledger_.Save(own);

  ActiveRun& run = *(runs_[plan.run.id] = std::move(active));
  for (size_t i = 0; i < run.steps.size(); ++i) {
    if (!run.steps[i].attempt.state.IsOver()) places_[run.steps[i].attempt.id] = {&run, i};
  }
  run.Link();
  if (has_room) Admit(run);
  if (is_skipped) stirred_.insert(plan.run.id);
}

void Scheduler::Admit(ActiveRun& active) {
  Run& run = active.plan.run;
  run.Now().life = Life::kRunning;
  run.Now().message = "";
  unsaved_.runs[run.id] = run;
  if (active.plan.timeout_ms != 0)
    SetAlarm(run.id, active.alarm_ms, NowMs() + active.plan.timeout_ms);
  stirred_.insert(run.id);
}

void Scheduler::Advance(ActiveRun& run) {
  while (run.plan.run.Now().life == Life::kRunning && !run.ready.empty() &&
         run.busy < run.concurrency) {
    const Place step{&run, run.ready.front()};
    run.ready.pop_front();
    if (!step->attempt.state.IsOver()) Begin(step);
  }
  if (run.open == 0) End(run);
}

void Scheduler::End(ActiveRun& active) {
  if (!active.plan.run.Now().IsOver()) active.Conclude();
  const Run run = active.plan.run;
  unsaved_.runs[run.id] = run;
  SetAlarm(run.id, active.alarm_ms, 0);
  runs_.erase(run.id);

  const auto parent = places_.find(run.parent_id);
  if (parent != places_.end() && parent->second->attempt.child_id == run.id) {
    const bool failed = IsFailure(run.Now().result);
    Finish(parent->second, {failed ? Result::kFailed : Result::kSuccess, run.Now().message});
  }

  size_t admitted = 0;
  std::vector<ActiveRun*> queued;
  for (const auto& [id, other] : runs_) {
    if (run.job_id == 0 || other->plan.run.job_id != run.job_id) continue;
    const Life life = other->plan.run.Now().life;
    if (life == Life::kQueued) queued.push_back(other.get());
    if (life == Life::kRunning || life == Life::kTerminating) ++admitted;
  }
  for (ActiveRun* next : queued) {
    if (admitted++ >= next->plan.most_runs) break;
    Admit(*next);
  }
}

// `as` is kFailed when the server is stopping.
void Scheduler::StopRun(ActiveRun& run, Result as) {
  if (run.stopped_as != Result::kNone || run.plan.run.Now().IsOver()) return;
  run.stopped_as = as;
  run.plan.run.Now().life = Life::kTerminating;
  unsaved_.runs[run.plan.run.id] = run.plan.run;
  for (size_t i = 0; i < run.steps.size(); ++i) StopStep({&run, i}, as);
  stirred_.insert(run.plan.run.id);
}

void Scheduler::Pump() {
  do {
    while (!stirred_.empty()) {
      const auto run = runs_.find(stirred_.extract(stirred_.begin()).value());
      if (run != runs_.end()) Advance(*run->second);
    }
    AssignWorkers();
    if (!Flush()) return;
    for (const int64_t id : std::exchange(assigned_, {})) StartWorker(id);
  } while (!stirred_.empty());
}

bool Scheduler::Flush() {
  try {
    ledger_.Save(unsaved_);
  } catch (const Error&) {
    alarm_set_.notify_one();  // the disk is full, perhaps, so the timer tries again
    return false;
  }
  unsaved_ = {};
  return true;
}

// `at_ms` is 0 for none.
void Scheduler::SetAlarm(int64_t id, int64_t& alarm_ms, int64_t at_ms) {
  alarms_.erase({std::exchange(alarm_ms, at_ms), id});
  if (at_ms == 0) return;
  alarms_.emplace(at_ms, id);
  alarm_set_.notify_one();
}

void Scheduler::KeepTime() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    int64_t wait_ms = unsaved_.IsEmpty() ? 60'000 : 1000;
    if (!alarms_.empty()) wait_ms = std::min(wait_ms, alarms_.begin()->first - NowMs());
    alarm_set_.wait_for(lock, std::chrono::milliseconds(wait_ms));
    while (!alarms_.empty() && alarms_.begin()->first <= NowMs()) {
      const int64_t id = alarms_.extract(alarms_.begin()).value().second;
      if (runs_.contains(id)) {
        StopRun(*runs_.at(id), Result::kTimedOut);
      } else if (const Place step = places_.at(id);
                 step->attempt.state.life == Life::kWaitingForRetry) {
        Launch(step);
      } else {
        StopStep(step, Result::kTimedOut);
      }
    }
    Pump();
  }
}

void Scheduler::Cancel(int64_t id) {
  const std::scoped_lock lock(mutex_);
  if (runs_.contains(id)) StopRun(*runs_.at(id), Result::kCanceled);
  if (places_.contains(id)) StopStep(places_.at(id), Result::kCanceled);
  Pump();
}

void Scheduler::CancelAll(const std::function<bool(const Run&)>& chosen) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, run] : runs_) {
    if (chosen(run->plan.run)) StopRun(*run, Result::kCanceled);
  }
  Pump();
}

std::vector<int64_t> Scheduler::Delete(int64_t run_id) {
  const std::scoped_lock lock(mutex_);
  if (runs_.contains(run_id) || unsaved_.runs.contains(run_id))
    throw Error(ErrorKind::kUsage, "Run {} is active. Cancel it, and then delete it", run_id);
  return ledger_.Delete(run_id);
}

void Scheduler::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    for (const auto& [id, run] : runs_) StopRun(*run, Result::kFailed);
    Pump();
  }
  alarm_set_.notify_one();
  workers_.Wait();
}

}  // namespace lakelet::jobs
