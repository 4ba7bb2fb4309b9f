// The runs of jobs. What is read here comes from the ledger, and what is changed goes through the
// scheduler.

#include <algorithm>

#include "server/runs/job_service.h"
#include "server/runs/settings.h"
#include "server/runs/show.h"
#include "server/text.h"
#include "storage/storage.h"

namespace lakelet::server {
namespace {

int64_t RunId(Call& call) {
  RequiredText(call.Arguments(), "run_id");
  return *Number(call.Arguments(), "run_id");
}

// The SDKs know this by its words.
ApiError NoSuchRun(int64_t id) {
  return Invalid("Run {} does not exist.", id);
}

jobs::Run RequireRun(JobService& service, int64_t id) {
  std::optional<jobs::Run> run = service.ledger.FindRun(id);
  if (run && run->type != jobs::kIterations) return std::move(*run);
  if (const auto attempt = service.ledger.FindAttempt(id))
    throw Invalid("{} is the run of the task '{}'. Give the id of its job's run", id, attempt->key);
  throw NoSuchRun(id);
}

RunView ViewFor(Call& call, JobService& service) {
  return {.ledger = service.ledger,
          .masks = service.context.masks,
          .base_url = call.BaseUrl(),
          .with_history = Flag(call.Arguments(), "include_history"),
          .with_resolved = Flag(call.Arguments(), "include_resolved_values"),
          .most = IsVersion22(call) ? size_t{100} : INT32_MAX};
}

Json RunNow(Call& call, JobService& service) {
  const Json job = service.definitions.Get(RequiredText(call.Body(), "job_id"));
  const int64_t id = service.scheduler.Start(PlanOfJob(job, call.Body()));
  return {{"run_id", id}, {"number_in_job", id}};
}

Json Submit(Call& call, JobService& service) {
  jobs::Plan plan = PlanOf(call.Body(), Only(call.Body(), "idempotency_token"));
  if (plan.graph.Tasks().empty()) throw Invalid("A run needs at least one task");
  plan.most_runs = SIZE_MAX;
  return {{"run_id", service.scheduler.Start(std::move(plan))}};
}

Json Get(Call& call, JobService& service) {
  const int64_t id = RunId(call);
  RunView view = ViewFor(call, service);
  view.skip = std::min<int64_t>(PositionOf(call.Arguments(), 0), INT32_MAX);
  if (const auto attempt = service.ledger.FindAttempt(id)) return view.Show(*attempt);
  return view.Show(RequireRun(service, id));
}

Json List(Call& call, JobService& service) {
  const Json& arguments = call.Arguments();
  jobs::Ledger::Filter filter{.job_id = Number(arguments, "job_id").value_or(0),
                              .type = Text(arguments, "run_type"),
                              .active = !Flag(arguments, "completed_only"),
                              .over = !Flag(arguments, "active_only"),
                              .from_ms = Number(arguments, "start_time_from").value_or(0),
                              .to_ms = Number(arguments, "start_time_to").value_or(INT64_MAX),
                              .before_id = PositionOf(arguments, INT64_MAX),
                              .skip = Number(arguments, "offset").value_or(0)};
  if (!filter.active && !filter.over) throw Invalid("Set active_only or completed_only, not both");
  if (arguments.contains("page_token")) filter.skip = 0;
  int64_t limit = Number(arguments, "limit").value_or(20);
  if (limit < 0 || limit > 1000) throw Invalid("The limit must be from 0 to 1000");
  if (limit == 0) limit = 25;
  filter.most = limit + 1;

  RunView view = ViewFor(call, service);
  if (!Flag(arguments, "expand_tasks")) view.most = 0;
  const std::vector<jobs::Run> runs = service.ledger.List(filter);
  Json page = {{"has_more", std::ssize(runs) > limit}};
  for (int64_t i = 0; i < std::min(limit, std::ssize(runs)); ++i)
    page["runs"].push_back(Without(view.Show(runs[i]), "next_page_token"));
  if (std::ssize(runs) > limit) page["next_page_token"] = PageToken(runs[limit - 1].id);
  return page;
}

Json GetOutput(Call& call, JobService& service) {
  const int64_t id = RunId(call);
  const RunView view = ViewFor(call, service);
  std::optional<jobs::Attempt> attempt = service.ledger.FindAttempt(id);
  const Json metadata = attempt ? view.Show(*attempt) : view.Show(RequireRun(service, id));
  if (!attempt) {
    std::vector<jobs::Attempt> latest = service.ledger.LatestAttemptsOf(id);
    if (latest.size() != 1) {
      throw Invalid(
          "Retrieving the output of runs with multiple tasks is not supported. Ask with the run_id "
          "of each task in runs/get");
    }
    attempt = std::move(latest[0]);
  }

  Json reply = With({{"metadata", metadata}, {"logs_truncated", false}},
                    service.ledger.OutputOf(attempt->id));
  const std::string log = service.workers.LogPath(attempt->id);
  storage::Storage& disk = storage::LocalStorage();
  reply["logs"] = disk.Examine(log) ? disk.ReadAll(log) : "";
  if (attempt->type == "notebook_task") reply.emplace("notebook_output", Json::object());
  if (attempt->type == "run_job_task" && attempt->child_id != 0)
    reply["run_job_output"]["run_id"] = attempt->child_id;
  const jobs::State& state = attempt->state;
  const bool has_own_error =
      reply.contains("error") && state.result == jobs::Result::kFailed && !state.cut_off;
  if (IsFailure(state.result) && !has_own_error)
    reply["error"] = service.context.masks.Apply(state.message);
  return reply;
}

Json Repair(Call& call, JobService& service) {
  const jobs::Run run = RequireRun(service, RunId(call));
  const Json& body = call.Body();
  const Json request = RequestOfRepair(run, body);
  jobs::Plan plan;
  if (run.job_id != 0) {
    plan = PlanOfJob(service.definitions.Get(std::to_string(run.job_id)), request);
  } else {
    Json settings = run.settings;
    if (!IsSingleTask(settings)) {
      for (const jobs::Attempt& attempt : service.ledger.LatestAttemptsOf(run.id))
        settings["tasks"].push_back(attempt.settings);
    }
    plan = PlanOf(settings, request);
    plan.most_runs = SIZE_MAX;
  }
  plan.run.id = run.id;
  plan.run.type = run.type;
  plan.run.trigger = run.trigger;
  const jobs::Repair repair{.latest_id = Number(body, "latest_repair_id").value_or(0),
                            .keys = Items(body, "rerun_tasks").get<std::vector<std::string>>(),
                            .all_failed = Flag(body, "rerun_all_failed_tasks"),
                            .dependents = Flag(body, "rerun_dependent_tasks")};
  return {{"repair_id", service.scheduler.StartRepair(std::move(plan), repair)}};
}

Json Cancel(Call& call, JobService& service) {
  const int64_t id = RunId(call);
  if (!service.ledger.FindAttempt(id)) RequireRun(service, id);
  service.scheduler.Cancel(id);
  return Json::object();
}

Json CancelAll(Call& call, JobService& service) {
  const std::optional<int64_t> job_id = Number(call.Body(), "job_id");
  const bool only_queued = Flag(call.Body(), "all_queued_runs");
  if (job_id || !only_queued) service.definitions.Get(RequiredText(call.Body(), "job_id"));
  service.scheduler.CancelAll([&](const jobs::Run& run) {
    return (!job_id || run.job_id == job_id) &&
           (!only_queued || run.Now().life == jobs::Life::kQueued);
  });
  return Json::object();
}

Json Delete(Call& call, JobService& service) {
  const jobs::Run run = RequireRun(service, RunId(call));
  if (!run.Now().IsOver())
    throw ApiError(400, "INVALID_STATE", "Run {} is active. Cancel it, and then delete it", run.id);
  for (const int64_t attempt : service.scheduler.Delete(run.id))
    storage::LocalStorage().Delete(service.workers.LogPath(attempt));
  return Json::object();
}

}  // namespace

void AddJobRuns(Router& router, const std::shared_ptr<JobService>& service) {
  const auto add = [&](const char* pattern, Json (*handler)(Call&, JobService&)) {
    router.Add(pattern, [service, handler](Call& call) { return handler(call, *service); });
  };
  add("POST /jobs/run-now", RunNow);
  add("POST /jobs/runs/submit", Submit);
  add("GET /jobs/runs/get", Get);
  add("GET /jobs/runs/list", List);
  add("GET /jobs/runs/get-output", GetOutput);
  add("POST /jobs/runs/repair", Repair);
  add("POST /jobs/runs/cancel", Cancel);
  add("POST /jobs/runs/cancel-all", CancelAll);
  add("POST /jobs/runs/delete", Delete);
}

}  // namespace lakelet::server
