// The definitions of jobs. Schedules and triggers are stored, and start nothing.

#include "base/clock.h"
#include "server/runs/job_service.h"
#include "server/runs/settings.h"
#include "server/runs/show.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kJob = "job";
constexpr const char* kLists = "tasks job_clusters environments parameters";

RecordKind Kind() {
  return {.noun = kJob,
          .id = "job_id",
          .new_id = RandomNumber,
          .creation =
              [] {
                return Json{{"created_time", NowMs()},
                            {"creator_user_name", kUserName},
                            {"run_as_user_name", kUserName}};
              },
          .missing_status = 400,
          .settle =
              [](Json& job, const Json& /*old*/) {
                job["settings"] = CompleteSettings(Members(job, "settings"));
              }};
}

// Leaves a hundred items of each list. Returns whether any had more.
bool CutLists(Json& settings, size_t skip) {
  constexpr size_t kItems = 100;
  bool has_more = false;
  for (const std::string& name : Split(kLists, ' ')) {
    const Json items = Items(settings, name);
    settings.erase(name);
    for (size_t i = skip; i < std::min(items.size(), skip + kItems); ++i)
      settings[name].push_back(items[i]);
    has_more = has_more || items.size() > skip + kItems;
  }
  return has_more;
}

Json Create(Call& call, JobService& service) {
  const Records& definitions = service.definitions;
  Json job;
  service.context.store.Transact([&, body = call.Body()] {
    job = definitions.Create({{"settings", body}});
    if (IsVersion22(call))
      definitions.Change(Text(job, "job_id"), [](Json& made) { made["_queues"] = true; });
  });
  return Only(job, "job_id");
}

Json Get(Call& call, const Records& definitions) {
  Json job = definitions.Show(definitions.Get(RequiredText(call.Arguments(), "job_id")));
  const int64_t skip = std::min<int64_t>(PositionOf(call.Arguments(), 0), INT32_MAX);
  if (IsVersion22(call) && CutLists(job["settings"], skip))
    job["next_page_token"] = PageToken(skip + 100);
  return job;
}

Json List(Call& call, JobService& service) {
  const Json& arguments = call.Arguments();
  const int64_t limit = Number(arguments, "limit").value_or(20);
  int64_t skip = Number(arguments, "offset").value_or(0);
  if (limit < 1 || limit > 100) throw Invalid("The limit must be from 1 to 100");
  const std::string name = Lower(Text(arguments, "name"));
  Json page = {{"has_more", false}};
  int64_t before = PositionOf(arguments, INT64_MAX);
  for (std::vector<Json> batch;
       !(batch = service.context.store.Newest(kJob, before, limit + 1)).empty();) {
    for (const Json& stored : batch) {
      before = std::stoll(Text(stored, "_order"));
      if (!name.empty() && Lower(Text(Field(stored, "settings"), "name")) != name) continue;
      if (skip-- > 0) continue;
      if (std::ssize(Items(page, "jobs")) == limit)
        return With(page, {{"has_more", true}, {"next_page_token", PageToken(before + 1)}});
      Json& job = page["jobs"].emplace_back(service.definitions.Show(stored));
      if (!Flag(arguments, "expand_tasks")) {
        job["settings"] = Without(job["settings"], "tasks job_clusters environments");
      } else if (IsVersion22(call) && CutLists(job["settings"], 0)) {
        job["has_more"] = true;
      }
    }
  }
  return page;
}

}  // namespace

JobService::JobService(Context& shared)
    : context(shared),
      definitions(context.store, Kind()),
      ledger(context.options.database.home + "/server/runs.sqlite", !context.options.ephemeral),
      workers(context),
      scheduler(ledger,
                {.workspace = {kWorkspaceId, UrlOf(context.options)},
                 .work = [this](const auto& assignment) { return workers.Work(assignment); },
                 .plan_job =
                     [this](const Json& task) {
                       jobs::Plan plan = PlanOfJob(definitions.Get(Text(task, "job_id")), task);
                       plan.run.trigger = "RUN_JOB_TASK";
                       return plan;
                     }}) {}

void AddJobs(Router& router, Context& context) {
  const auto service = std::make_shared<JobService>(context);
  context.on_stop.emplace_back([service] { service->scheduler.Stop(); });
  const auto id_of = [](Call& call) { return RequiredText(call.Arguments(), "job_id"); };
  router.Add("POST /jobs/create", [=](Call& call) { return Create(call, *service); });
  router.Add("GET /jobs/get", [=](Call& call) { return Get(call, service->definitions); });
  router.Add("GET /jobs/list", [=](Call& call) { return List(call, *service); });
  router.AddAction("POST /jobs/reset", [=](Call& call) {
    if (!call.Body().contains("new_settings")) throw Invalid("The field new_settings is required");
    service->definitions.Merge(id_of(call), {{"settings", Field(call.Body(), "new_settings")}});
  });
  router.AddAction("POST /jobs/update", [=](Call& call) {
    service->definitions.Change(id_of(call), [&](Json& job) {
      job["settings"] = UpdatedSettings(job["settings"], call.Body());
    });
  });
  router.AddAction("POST /jobs/delete", [=](Call& call) {
    service->definitions.Delete(id_of(call));
    const std::optional<int64_t> id = Number(call.Arguments(), "job_id");
    service->scheduler.CancelAll([&](const jobs::Run& run) { return run.job_id == id; });
  });
  AddJobRuns(router, service);
  AddTaskCalls(router, service);
}

}  // namespace lakelet::server
