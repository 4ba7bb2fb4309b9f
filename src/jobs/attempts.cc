// The scheduler's handling of attempts: from their start to a worker or another run, and back.

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "jobs/limits.h"
#include "jobs/scheduler.h"

namespace lakelet::jobs {
namespace {

std::string SkipMessage(Result result) {
  if (result == Result::kDisabled) return "The task is disabled";
  if (result == Result::kExcluded) return "Its dependencies did not end as it asks";
  return result == Result::kUpstreamFailed ? "A task that it depends on failed"
                                           : "A task that it depends on was cancelled";
}

Json InputsOf(const Json& for_each) {
  int depth_seen = 0;
  const auto note_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    depth_seen = std::max(depth_seen, depth);
    return depth < 100;
  };
  Json inputs = Json::parse(for_each.at("inputs").get<std::string>(), note_depth, false);
  if (!inputs.is_array() || depth_seen >= 100) {
    throw Error(ErrorKind::kUsage,
                R"(The inputs of a for_each_task must be a JSON array, such as ["a", "b"])");
  }
  if (inputs.size() > limits::kIterations)
    throw Error(ErrorKind::kLimit, "A for_each_task takes at most {} inputs", limits::kIterations);
  return inputs;
}

bool IsRetried(const Step& step) {
  const Task& task = *step.task;
  const Result result = step.attempt.state.result;
  const bool may =
      result == Result::kFailed || (result == Result::kTimedOut && task.retry_on_timeout);
  return may && !step.attempt.resolved.is_null() && !task.each &&
         (task.max_retries < 0 || step.retries < task.max_retries);
}

// A task that fails at once, and may try for ever, must not spin.
int64_t RetryTime(const Step& step) {
  const int64_t least_ms = std::clamp<int64_t>((step.retries - 3) * 100, 0, 10'000);
  return step.attempt.state.start_ms + std::max(step.task->retry_interval_ms, least_ms);
}

}  // namespace

void Scheduler::Begin(Place step) {
  if (const Result verdict = step.run->VerdictOn(step.index); verdict != Result::kNone)
    return Finish(step, {verdict, SkipMessage(verdict)});
  step->begun = true;
  ++step.run->busy;
  Launch(step);
}

void Scheduler::Launch(Place step) {
  Attempt& attempt = step->attempt;
  attempt.state = {.life = Life::kRunning, .start_ms = NowMs()};
  try {
    attempt.resolved = Resolve({host_.workspace, JobRunOf(step).plan.run, attempt,
                                [&](const std::string& key) { return Latest(step, key); }});
    const Json& work = attempt.resolved;
    if (attempt.type == "condition_task") {
      const auto text = [&](const char* name) { return work.at(name).get<std::string>(); };
      attempt.outcome = Holds(text("left"), text("op"), text("right")) ? "true" : "false";
      return Finish(step, {});
    }
    if (attempt.type == "for_each_task") {
      Iterate(step);
    } else if (attempt.type == "run_job_task") {
      Plan plan = host_.plan_job(work);
      plan.run.parent_id = attempt.id;
      for (int64_t id = attempt.id; places_.contains(id);
           id = places_.at(id).run->plan.run.parent_id) {
        if (places_.at(id).run->plan.run.job_id == plan.run.job_id)
          throw Error(ErrorKind::kUsage, "Job {} would run itself, in a cycle", plan.run.job_id);
      }
      std::unique_ptr<ActiveRun> child = NewRun(std::move(plan));
      for (const Task& task : child->plan.graph.Tasks()) AddStep(*child, task, {}, 0);
      StartChild(step, std::move(child));
    } else {
      attempt.state.life = Life::kPending;
      const bool is_called = step.run->plan.run.type == "WORKFLOW_RUN";
      is_called ? pending_.push_front(attempt.id) : pending_.push_back(attempt.id);
    }
    Note(step);
  } catch (const std::exception& error) {
    Finish(step, {Result::kFailed, error.what()});
  }
}

void Scheduler::Iterate(Place step) {
  const Json inputs = InputsOf(step->attempt.resolved);
  if (inputs.size() * step->task->each->settings.dump().size() > limits::kIterationsBytes) {
    throw Error(ErrorKind::kLimit, "The settings of all iterations can take at most {} bytes",
                limits::kIterationsBytes);
  }
  // A repair does not repeat an iteration that succeeded.
  std::map<size_t, Attempt> done;
  for (Attempt& earlier : ledger_.LatestAttemptsOf(step->repaired_child_id)) {
    if (earlier.state.result == Result::kSuccess) done[earlier.position] = std::move(earlier);
  }
  std::unique_ptr<ActiveRun> child = NewRun(
      {.run = {.parent_id = step->attempt.id, .name = step->attempt.key, .type = kIterations}});
  child->concurrency = step->task->concurrency;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Attempt attempt{.input = Json::array({inputs[i]})};
    if (done.contains(i) && done[i].input == attempt.input)
      attempt.state.End(Result::kSuccess, "It succeeded before the repair");
    AddStep(*child, *step->task->each, std::move(attempt), 0);
  }
  StartChild(step, std::move(child));
}

void Scheduler::StartChild(Place step, std::unique_ptr<ActiveRun> child) {
  step->attempt.child_id = child->plan.run.id;
  Activate(std::move(child), false);
  if (step->task->timeout_ms != 0)
    SetAlarm(step->attempt.id, step->alarm_ms, NowMs() + step->task->timeout_ms);
}

void Scheduler::AssignWorkers() {
  for (; !pending_.empty(); pending_.pop_front()) {
    const auto found = places_.find(pending_.front());
    if (found == places_.end()) continue;
    const Place step = found->second;
    const bool is_called = step.run->plan.run.type == "WORKFLOW_RUN";
    if (!is_called && working_ >= limits::kWorkingTasks) return;
    ++working_;
    step->stop = std::make_shared<std::atomic<bool>>(false);
    step->attempt.state = {.life = Life::kRunning, .start_ms = NowMs()};
    if (step->task->timeout_ms != 0)
      SetAlarm(step->attempt.id, step->alarm_ms, NowMs() + step->task->timeout_ms);
    Note(step);
    assigned_.push_back(step->attempt.id);
  }
}

void Scheduler::StartWorker(int64_t attempt_id) {
  const Place step = places_.at(attempt_id);
  const Assignment assignment{JobRunOf(step).plan.run, step->attempt, step->stop};
  const auto work = [this, step, assignment] {
    Ending ending;
    try {
      ending = host_.work(assignment);
    } catch (const std::exception& error) {
      ending = {Result::kFailed, error.what()};
    }
    // Those that end while the ledger is being synced share the next sync, which the last starts.
    ++returning_;
    const std::scoped_lock lock(mutex_);
    --working_;
    Finish(step, std::move(ending));
    if (--returning_ == 0) Pump();
  };
  const bool has_room = working_ <= limits::kWorkingTasks + limits::kCalledNotebooks;
  if (!stopping_ && has_room && workers_.Start(work)) return;
  --working_;
  Finish(step, {Result::kFailed, fmt::format("{} tasks are running, and no more can", working_)});
}

void Scheduler::Finish(Place step, Ending ending) {
  Attempt& attempt = step->attempt;
  // Work that got to its end counts, even if it was told to stop.
  const Result as = ending.result == Result::kFailed ? step->stopped_as : Result::kNone;
  attempt.state.End(ending.result, std::move(ending.message));
  if (as == Result::kFailed) attempt.state.CutOff();
  if (as == Result::kCanceled) attempt.state.End(as, "The task was cancelled");
  if (as == Result::kTimedOut) attempt.state.End(as, "The task ran past a timeout_seconds");
  attempt.rows = std::move(ending.rows);
  if (!ending.output.is_null()) unsaved_.outputs[attempt.id] = std::move(ending.output);
  Note(step);
  SetAlarm(attempt.id, step->alarm_ms, 0);
  places_.erase(attempt.id);
  stirred_.insert(attempt.run_id);
  if (step->stop) {
    for (const auto& [id, run] : runs_) {
      if (run->plan.run.parent_id == attempt.id) StopRun(*run, Result::kCanceled);
    }
  }
  if (step.run->stopped_as != Result::kNone || !IsRetried(*step))
    return step.run->Settle(step.index);

  const int64_t at_ms = RetryTime(*step);
  attempt.id = ledger_.NewId();
  attempt.state = {.life = Life::kWaitingForRetry};
  attempt.child_id = 0;
  attempt.resolved = attempt.values = attempt.rows = nullptr;
  ++attempt.number;
  ++step->retries;
  step->stopped_as = Result::kNone;
  step->stop = nullptr;
  places_[attempt.id] = step;
  SetAlarm(attempt.id, step->alarm_ms, at_ms);
  Note(step);
}

void Scheduler::StopStep(Place step, Result as) {
  Attempt& attempt = step->attempt;
  if (attempt.state.IsOver() || step->stopped_as != Result::kNone) return;
  step->stopped_as = as;
  if (!step->stop && attempt.child_id == 0) {
    const bool was_held_up = !step->begun && step.run->stopped_as != Result::kNone &&
                             !step->task->depends_on.empty() && as != Result::kFailed;
    return Finish(step, was_held_up ? Ending{Result::kUpstreamCanceled, "The run was stopped"}
                                    : Ending{Result::kFailed});
  }
  attempt.state.life = Life::kTerminating;
  Note(step);
  if (step->stop) *step->stop = true;
  if (runs_.contains(attempt.child_id))
    StopRun(*runs_.at(attempt.child_id), as == Result::kTimedOut ? Result::kCanceled : as);
}

ActiveRun& Scheduler::JobRunOf(Place step) {
  return *(step.run->IsIterations() ? places_.at(step.run->plan.run.parent_id) : step).run;
}

const Attempt* Scheduler::Latest(Place step, const std::string& key) {
  const ActiveRun& run = JobRunOf(step);
  const std::optional<size_t> index = run.plan.graph.Find(key);
  return index ? &run.steps[*index].attempt : nullptr;
}

Scheduler::Place Scheduler::Running(int64_t attempt_id) {
  if (places_.contains(attempt_id)) return places_.at(attempt_id);
  throw Error(ErrorKind::kUsage, "The task run {} is not running", attempt_id);
}

void Scheduler::SetValue(int64_t attempt_id, const std::string& key, const Json& value) {
  if (key.size() + value.dump().size() > limits::kValueBytes)
    throw Error(ErrorKind::kLimit, "A task value can take at most {} bytes", limits::kValueBytes);
  const std::scoped_lock lock(mutex_);
  const Place step = Running(attempt_id);
  Json& values = step->attempt.values;
  if (values.size() >= limits::kValuesOfTask && !values.contains(key))
    throw Error(ErrorKind::kLimit, "A task can set at most {} values", limits::kValuesOfTask);
  values[key] = value;
}

std::optional<Json> Scheduler::ValuesOf(int64_t attempt_id, const std::string& task_key) {
  const std::scoped_lock lock(mutex_);
  const Attempt* other = Latest(Running(attempt_id), task_key);
  if (other == nullptr) return std::nullopt;
  return std::make_optional(other->values);
}

void Scheduler::Report(int64_t attempt_id, std::string message) {
  const std::scoped_lock lock(mutex_);
  const Place step = Running(attempt_id);
  step->attempt.state.message = std::move(message);
  Note(step);
  Pump();
}

}  // namespace lakelet::jobs
