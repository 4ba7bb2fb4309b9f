// What the process of a task asks of the server, beyond Databricks' APIs. These routes are no part
// of the product's interface: see src/jobs/host and src/jobs/spark.

#include "catalog/mounts.h"
#include "delta/text.h"
#include "server/runs/job_service.h"
#include "server/runs/settings.h"
#include "server/services/unity.h"
#include "server/services/workspace.h"

namespace lakelet::server {
namespace {

int64_t AttemptId(Call& call) {
  return delta::ParseInteger(call.Part()).value_or(0);
}

Json RunSql(Call& call, JobService& service) {
  const Json& body = call.Body();
  const SqlAnswer answer =
      service.workers.Live(AttemptId(call))
          ->sql.Run(RequiredText(body, "statement"), Members(body, "parameters"));
  return {{"columns", answer.columns},
          {"rows", answer.rows},
          {"truncated", answer.truncated},
          {"lines", answer.Lines()}};
}

Json GetValues(Call& call, JobService& service) {
  const std::string key = RequiredText(call.Body(), "task_key");
  const std::optional<Json> values = service.scheduler.ValuesOf(AttemptId(call), key);
  if (!values) throw Missing("The job has no task '{}'", key);
  return With(Json::object(), *values);
}

// For dbutils.notebook.run. The body is that of runs/submit, and the run ends with its caller.
Json CallNotebook(Call& call, JobService& service) {
  jobs::Plan plan = PlanOf(call.Body(), Json::object());
  plan.run.type = "WORKFLOW_RUN";
  plan.run.parent_id = AttemptId(call);
  return {{"run_id", service.scheduler.Start(std::move(plan))}};
}

// Gives a managed table its folder, but not yet its name.
Json StageTable(Call& call, JobService& service) {
  catalog::Catalog& names = service.context.names;
  const catalog::Entry entry = NewEntry(names, kTable, catalog::Kind::kManagedTable, call.Body());
  const std::shared_ptr<LiveTask> task = service.workers.Live(AttemptId(call));
  const std::scoped_lock lock(task->mutex);
  task->new_tables[entry.id] = {entry, std::make_unique<catalog::Catalog::Claim>(names, entry)};
  return {{"id", entry.id}, {"location", entry.location}};
}

void NameTable(Call& call, JobService& service) {
  const std::string id = RequiredText(call.Body(), "id");
  const std::shared_ptr<LiveTask> task = service.workers.Live(AttemptId(call));
  const std::scoped_lock lock(task->mutex);
  const auto staged = task->new_tables.extract(id);
  if (!staged) throw Missing("The task has staged no table {}", id);
  Create(service.context.names, kTable, staged.mapped().first);
}

}  // namespace

void AddTaskCalls(Router& router, const std::shared_ptr<JobService>& service) {
  const std::string task = "POST /lakelet/tasks/{}/";
  router.Add(task + "sql", [=](Call& call) { return RunSql(call, *service); });
  router.Add(task + "call-notebook", [=](Call& call) { return CallNotebook(call, *service); });
  router.Add(task + "get-values", [=](Call& call) { return GetValues(call, *service); });
  router.Add(task + "stage-table", [=](Call& call) { return StageTable(call, *service); });
  router.AddAction(task + "name-table", [=](Call& call) { NameTable(call, *service); });
  router.AddAction(task + "set-value", [=](Call& call) {
    service->scheduler.SetValue(AttemptId(call), RequiredText(call.Body(), "key"),
                                Field(call.Body(), "value"));
  });
  router.AddAction(task + "report", [=](Call& call) {
    service->scheduler.Report(AttemptId(call), Text(call.Body(), "message").substr(0, 1000));
  });
  router.AddAction(task + "hide", [=](Call& call) {
    service->workers.Live(AttemptId(call))->log.Hide(Text(call.Body(), "secret"));
  });

  router.Add("GET /lakelet/code-path", [=](Call& call) {
    return Json{{"path", LocalPathOfCode(service->context, RequiredText(call.Query(), "path"))}};
  });
  router.Add("GET /lakelet/mounted-path", [=](Call& call) {
    const std::string path = RequiredText(call.Query(), "path");
    return Json{{"path", catalog::LocalPath(service->context.names, path)}};
  });
}

}  // namespace lakelet::server
