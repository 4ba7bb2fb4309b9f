#include "jobs/active_run.h"

#include <fmt/format.h>

namespace lakelet::jobs {

void ActiveRun::Link() {
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].attempt.state.IsOver()) continue;
    ++open;
    if (!IsIterations()) {
      for (const size_t other : plan.graph.Upstream(i)) {
        if (!steps[other].attempt.state.IsOver()) ++steps[i].unmet;
      }
    }
    if (steps[i].unmet == 0) ready.push_back(i);
  }
}

void ActiveRun::Settle(size_t index) {
  --open;
  if (steps[index].begun) --busy;
  if (IsIterations()) return;
  for (const size_t next : plan.graph.Downstream(index)) {
    if (!steps[next].attempt.state.IsOver() && --steps[next].unmet == 0) ready.push_back(next);
  }
}

Result ActiveRun::VerdictOn(size_t index) const {
  if (IsIterations()) return Result::kNone;
  const Task& task = *steps[index].task;
  if (task.disabled) return Result::kDisabled;
  std::vector<Upstream> upstream;
  for (const size_t other : plan.graph.Upstream(index)) {
    const std::string& wanted = task.depends_on[upstream.size()].outcome;
    const Attempt& attempt = steps[other].attempt;
    upstream.push_back({attempt.state.result, !wanted.empty() && wanted != attempt.outcome});
  }
  return Verdict(task.run_if, upstream);
}

void ActiveRun::Conclude() {
  State& state = plan.run.Now();
  if (stopped_as == Result::kFailed) return state.CutOff();
  if (stopped_as == Result::kCanceled) return state.End(stopped_as, "The run was cancelled");
  if (stopped_as == Result::kTimedOut)
    return state.End(stopped_as, "The run took longer than its timeout_seconds");

  // The tasks that nothing depends on decide. The message is that of the first to fail.
  const Attempt* first = nullptr;
  size_t failures = 0;
  bool leaf_failed = false;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Attempt& attempt = steps[i].attempt;
    if (!IsFailure(attempt.state.result)) continue;
    ++failures;
    leaf_failed = leaf_failed || IsIterations() || plan.graph.Downstream(i).empty();
    const auto rank = [](const Attempt& each) {
      return std::pair(each.state.life, each.state.end_ms);
    };
    if (first == nullptr || rank(attempt) < rank(*first)) first = &attempt;
  }
  if (first == nullptr) return state.End(Result::kSuccess, "");
  state.End(leaf_failed ? Result::kFailed : Result::kSuccessWithFailures,
            IsIterations()
                ? fmt::format("{} of {} iterations failed. The first was number {}: {}", failures,
                              steps.size(), first->position + 1, first->state.message)
                : fmt::format("Task {} failed with message: {}", first->key, first->state.message));
}

}  // namespace lakelet::jobs
