#include "server/runs/show.h"

#include "base/clock.h"
#include "delta/text.h"
#include "server/context.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

using jobs::Attempt;
using jobs::Life;
using jobs::Result;

const char* TerminationCode(const jobs::State& state) {
  switch (state.result) {
    case Result::kSuccess:
      return "SUCCESS";
    case Result::kSuccessWithFailures:
      return "SUCCESS_WITH_FAILURES";
    case Result::kFailed:
      return state.cut_off ? "INTERNAL_ERROR" : "RUN_EXECUTION_ERROR";
    case Result::kCanceled:
      return "USER_CANCELED";
    case Result::kTimedOut:
      return "CANCELED";
    case Result::kDisabled:
      return "DISABLED";
    case Result::kTooManyRuns:
      return "MAX_CONCURRENT_RUNS_EXCEEDED";
    default:
      return "SKIPPED";
  }
}

// Adds both the older `state` and the newer `status`, and the times. Clients poll for a hundred
// tasks at a time, so this builds in place, where a list in braces would copy each member.
Json WithState(Json shown, const jobs::State& state, const Masks& masks) {
  const std::string message = masks.Apply(state.message);
  Json& older = shown["state"] = Json::object();
  older["life_cycle_state"] = NameOf(state.life);
  older["state_message"] = message;
  older["user_cancelled_or_timedout"] =
      state.result == Result::kCanceled || state.result == Result::kTimedOut;
  Json& newer = shown["status"] = Json::object();
  newer["state"] = state.life == Life::kWaitingForRetry ? "WAITING" : NameOf(state.life);
  if (state.life == Life::kQueued) {
    older["queue_reason"] = message;
    newer["queue_details"] = {{"code", "MAX_CONCURRENT_RUNS_REACHED"}, {"message", message}};
  } else if (state.IsOver()) {
    const char* type = IsFailure(state.result) ? "CLIENT_ERROR" : "SUCCESS";
    older["result_state"] = NameOf(state.result);
    newer["state"] = "TERMINATED";
    Json& details = newer["termination_details"];
    details["code"] = TerminationCode(state);
    details["type"] = state.cut_off ? "INTERNAL_ERROR" : type;
    details["message"] = message;
  }
  const int64_t took = (state.IsOver() ? state.end_ms : NowMs()) - state.start_ms;
  shown["start_time"] = state.start_ms;
  shown["end_time"] = state.end_ms;
  shown["setup_duration"] = shown["cleanup_duration"] = 0;
  shown["execution_duration"] = shown["run_duration"] = state.start_ms == 0 ? 0 : took;
  return shown;
}

Json Masked(Json json, const Masks& masks) {
  if (json.is_string()) return masks.Apply(json.get<std::string>());
  if (json.is_structured()) {
    for (Json& member : json) member = Masked(std::move(member), masks);
  }
  return json;
}

Json IterationCounts(jobs::Ledger& ledger, int64_t run_id) {
  size_t total = 0;
  size_t waiting = 0;
  size_t succeeded = 0;
  size_t over = 0;
  for (const Attempt& iteration : ledger.LatestAttemptsOf(run_id)) {
    ++total;
    if (iteration.state.life == Life::kBlocked) ++waiting;
    if (iteration.state.result == Result::kSuccess) ++succeeded;
    if (iteration.state.IsOver()) ++over;
  }
  return {{"total_iterations", total},
          {"scheduled_iterations", total - waiting},
          {"active_iterations", total - waiting - over},
          {"completed_iterations", over},
          {"succeeded_iterations", succeeded},
          {"failed_iterations", over - succeeded}};
}

// There is no page to look at, so the address is the API's own.
std::string AddressOf(const RunView& view, int64_t id) {
  return fmt::format("{}/api/2.2/jobs/runs/get?run_id={}", view.base_url, id);
}

Json ShowTask(const RunView& view, Attempt attempt) {
  Json task = WithState(std::move(attempt.settings), attempt.state, view.masks);
  task["run_id"] = attempt.id;
  task["attempt_number"] = attempt.number;
  task["run_page_url"] = AddressOf(view, attempt.id);
  if (!attempt.outcome.empty()) task[attempt.type]["outcome"] = attempt.outcome;
  if (attempt.type == "for_each_task" && attempt.child_id != 0)
    task[attempt.type]["stats"]["task_run_stats"] = IterationCounts(view.ledger, attempt.child_id);
  if (view.with_resolved && !attempt.resolved.is_null()) {
    task["resolved_values"][attempt.type] =
        Masked(Only(attempt.resolved,
                    "base_parameters parameters named_parameters job_parameters left right"),
               view.masks);
  }
  return task;
}

void AddPage(const RunView& view, int64_t run_id, const char* name, Json& shown) {
  if (view.most == 0) return;
  std::vector<Attempt> attempts = view.ledger.AttemptsOf(run_id, view.skip, view.most + 1);
  for (size_t i = 0; i < std::min(attempts.size(), view.most); ++i)
    shown[name].push_back(ShowTask(view, std::move(attempts[i])));
  if (attempts.size() <= view.most) return;
  shown["has_more"] = true;
  shown["next_page_token"] = PageToken(view.skip + view.most);
}

// What a run and the runs of its tasks have in common.
Json ShowOrigin(const jobs::Run& run) {
  Json shown = {{"job_run_id", run.id},
                {"run_type", run.type},
                {"trigger", run.trigger},
                {"creator_user_name", kUserName}};
  if (run.job_id != 0) shown["job_id"] = run.job_id;
  return shown;
}

Json ShowHistory(const RunView& view, const jobs::Run& run) {
  const std::vector<Attempt> attempts = view.ledger.AttemptsOf(run.id);
  Json history = Json::array();
  for (const jobs::Pass& pass : run.passes) {
    Json item = Only(WithState({}, pass.state, view.masks), "state status start_time end_time");
    item["type"] = history.empty() ? "ORIGINAL" : "REPAIR";
    if (!history.empty()) item["id"] = pass.id;
    for (const Attempt& attempt : attempts) {
      if (attempt.pass_id == pass.id) item["task_run_ids"].push_back(attempt.id);
    }
    history.push_back(std::move(item));
  }
  return history;
}

Json ShowParameters(const jobs::Run& run) {
  Json parameters = Json::array();
  for (const auto& [name, value] : run.parameters) {
    Json& parameter = parameters.emplace_back(Json{{"name", name}, {"value", value}});
    for (const Json& declared : Items(run.settings, "parameters")) {
      if (Text(declared, "name") == name) parameter["default"] = Text(declared, "default");
    }
  }
  return parameters;
}

}  // namespace

Json RunView::Show(const jobs::Run& run) const {
  jobs::State state = run.Now();
  state.start_ms = run.created_ms;
  Json shown = WithState(ShowOrigin(run), state, masks);
  shown.update({{"run_id", run.id},
                {"number_in_job", run.id},
                {"original_attempt_run_id", run.id},
                {"run_name", run.name},
                {"run_page_url", AddressOf(*this, run.id)},
                {"format", "MULTI_TASK"}});
  AddPage(*this, run.id, "tasks", shown);
  if (skip != 0) return shown;  // clients join the lists of all pages

  shown.update(Only(run.settings, "job_clusters schedule git_source description"));
  shown.update(Listing("job_parameters", ShowParameters(run)));
  if (!run.overrides.empty()) shown["overriding_parameters"] = run.overrides;
  if (with_history) shown["repair_history"] = ShowHistory(*this, run);
  for (const auto& [name, value] : run.settings.items()) {
    if (!name.ends_with("_task")) continue;
    shown["task"][name] = value;
    shown["format"] = "SINGLE_TASK";
  }
  return shown;
}

Json RunView::Show(const Attempt& attempt) const {
  std::optional<jobs::Run> run = ledger.FindRun(attempt.run_id);
  if (run && run->type == jobs::kIterations) {
    const std::optional<Attempt> for_each = ledger.FindAttempt(run->parent_id);
    run = for_each ? ledger.FindRun(for_each->run_id) : std::nullopt;
  }
  const Json task = ShowTask(*this, attempt);
  Json shown = WithState(run ? ShowOrigin(*run) : Json(), attempt.state, masks);
  shown.update(Only(task, "run_id attempt_number run_page_url"));
  shown["run_name"] = attempt.key;
  shown["tasks"].push_back(task);
  if (attempt.type == "for_each_task") AddPage(*this, attempt.child_id, "iterations", shown);
  return shown;
}

std::string PageToken(int64_t position) {
  return ToBase64(std::to_string(position));
}

int64_t PositionOf(const Json& arguments, int64_t otherwise) {
  const std::string token = Text(arguments, "page_token");
  if (token.empty()) return otherwise;
  const int64_t position = delta::ParseInteger(FromBase64(token, "page_token")).value_or(-1);
  if (position < 0) throw Invalid("The page_token is not one that a page gave");
  return position;
}

}  // namespace lakelet::server
