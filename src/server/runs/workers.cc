#include "server/runs/workers.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "jobs/limits.h"
#include "server/limits.h"
#include "server/runs/notebook_steps.h"
#include "server/runs/query_markers.h"
#include "server/services.h"
#include "server/services/workspace.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

namespace fs = std::filesystem;
using jobs::Ending;

Ending Failure(std::string error, std::string trace = "") {
  Ending ending{jobs::Result::kFailed,
                "Workload failed, see run output for details: " +
                    error.substr(0, std::min<size_t>(error.find('\n'), 500))};
  ending.output["error"] = std::move(error);
  if (!trace.empty()) ending.output["error_trace"] = std::move(trace);
  return ending;
}

// For steps that are all `sql`, `widget` or `argument`. Adds the statements' ids to `statements`.
Ending RunSql(const Json& steps, Json parameters, LiveTask& task, Json& statements) {
  Ending ending;
  for (const Json& step : steps) {
    const std::string text = Text(step, "text");
    if (Text(step, "kind") != "sql") {
      const std::string name = Text(step, "name");
      if (Text(step, "kind") == "argument" || !parameters.contains(name)) parameters[name] = text;
      continue;
    }
    try {
      task.log.Save(false);
      const SqlAnswer answer = task.sql.Run(text, parameters);
      statements.push_back({{"lookup_key", answer.statement_id}});
      task.log.Add(answer.Lines());
      ending.rows = answer.Objects();
    } catch (const Error& error) {
      return Failure(error.what(),
                     fmt::format("In {}:\n{}\n\n{}", Text(step, "place"), text, error.what()));
    }
  }
  return ending;
}

Ending RunSqlTask(Context& context, const Json& work, LiveTask& task) {
  if (const std::string warehouse = Text(work, "warehouse_id"); !warehouse.empty())
    UseWarehouse(context.store, warehouse);
  Json parameters = Json::object();
  std::string source;
  std::string script;
  if (work.contains("file")) {
    source = RequiredText(Members(work, "file"), "path");
    const std::string local = LocalPathOfCode(context, source);
    if (fs::file_size(local) > limits::kStatementBytes)
      throw Invalid("The file of a sql_task can have at most {} bytes", limits::kStatementBytes);
    script = storage::LocalStorage().ReadAll(local);
    if (script.starts_with("\xEF\xBB\xBF")) script.erase(0, 3);
  } else if (work.contains("query")) {
    const std::string id = RequiredText(Members(work, "query"), "query_id");
    const Json query = FindQuery(context.store, id);
    source = "query " + id;
    script = Text(query, "query_text");
    if (query.contains("catalog")) task.sql.Run("USE CATALOG " + SqlName({Text(query, "catalog")}));
    if (query.contains("schema")) task.sql.Run("USE SCHEMA " + SqlName({Text(query, "schema")}));
    for (const Json& parameter : Items(query, "parameters")) {
      for (const Json& value : Only(parameter, "text_value numeric_value"))
        parameters[Text(parameter, "name")] = Text(value, "value");
    }
  } else {
    throw Invalid("Lakelet runs a sql_task's query or file, but not an alert or a dashboard");
  }
  parameters.update(Members(work, "parameters"));

  Json steps = Json::array();
  for (const std::string& sql : StatementsOf(WithMarkers(script, parameters))) {
    steps.push_back({{"kind", "sql"},
                     {"text", sql},
                     {"place", fmt::format("{}, statement {}", source, steps.size() + 1)}});
  }
  Json output = With(Only(work, "warehouse_id"), {{"query_text", task.log.Masked(script)}});
  Ending ending = RunSql(steps, parameters, task, output["sql_statements"] = Json::array());
  ending.output["sql_output"][work.contains("file") ? "file_output" : "query_output"] = output;
  return ending;
}

// `${name}` is left to the host, which has the one rule for it.
bool NeedsPython(const Json& step) {
  return !IsOneOf(Text(step, "kind"), "sql widget argument") ||
         Text(step, "text").find("${") != std::string::npos;
}

// The item of a job's `list` that a task names in `field`. Null if it names none.
const Json& Named(const jobs::Assignment& assignment, const char* list, const char* field) {
  const Json& name = Field(assignment.attempt.settings, field);
  const Json& items = Items(assignment.run.settings, list);
  const auto found =
      std::ranges::find_if(items, [&](const Json& item) { return Field(item, field) == name; });
  return found == items.end() ? Field(items, "") : *found;
}

// Of a cluster, only `spark_conf` and `spark_env_vars` have an effect.
Json ClusterOf(Context& context, const jobs::Assignment& assignment) {
  const Json& settings = assignment.attempt.settings;
  Json cluster = With(Members(Named(assignment, "job_clusters", "job_cluster_key"), "new_cluster"),
                      Members(settings, "new_cluster"));
  if (settings.contains("existing_cluster_id"))
    cluster = With(FindCluster(context.store, Text(settings, "existing_cluster_id")), cluster);
  return Only(cluster, "spark_conf spark_env_vars");
}

}  // namespace

Workers::Workers(Context& context)
    : context_(context),
      logs_(context.options.database.home + "/server/logs"),
      host_(context.options.database.temp_dir + "/host") {
  storage::LocalStorage().CreateFolders(logs_);
}

Ending Workers::Work(const jobs::Assignment& assignment) {
  const jobs::Attempt& attempt = assignment.attempt;
  const std::shared_ptr<LiveTask> task(
      new LiveTask{{LogPath(attempt.id), context_.masks},
                   {context_, Text(attempt.resolved, "warehouse_id"), assignment.stop}});
  std::unique_lock lock(mutex_);
  live_[attempt.id] = task;
  lock.unlock();

  Ending ending;
  try {
    ending = Dispatch(assignment, *task);
  } catch (const std::exception& error) {
    ending = {jobs::Result::kFailed, task->log.Masked(error.what())};
  }
  task->log.Save(true);
  if (task->log.IsCut()) ending.output["logs_truncated"] = true;
  lock.lock();
  live_.erase(attempt.id);
  lock.unlock();
  return ending;
}

Ending Workers::Dispatch(const jobs::Assignment& assignment, LiveTask& task) {
  const std::string& type = assignment.attempt.type;
  const Json& work = assignment.attempt.resolved;
  const Json& file = work.contains("file") ? Field(work, "file") : work;
  const bool has_git = assignment.run.settings.contains("git_source") && !work.contains("query");
  if (Text(file, "source", has_git && type != "python_wheel_task" ? "GIT" : "") == "GIT")
    throw Invalid(
        "Lakelet fetches no code from Git. Put it in the workspace, and set source to WORKSPACE");
  if (type == "sql_task") return RunSqlTask(context_, work, task);

  Json order = {{"type", type}, {"work", work}};
  if (type == "spark_python_task") {
    order["file"] = LocalPathOfCode(context_, Text(work, "python_file"));
  } else if (type == "notebook_task") {
    const Json& steps = order["steps"] = StepsOf(context_, Text(work, "notebook_path"));
    if (std::ranges::none_of(steps, NeedsPython)) {
      Json statements;
      return RunSql(steps, Members(work, "base_parameters"), task, statements);
    }
    order["file"] = WorkspacePath(context_, Text(work, "notebook_path")).Local();
  } else if (type != "python_wheel_task") {
    throw Invalid("Lakelet cannot run a {}. It runs SQL, Python files, wheels and notebooks", type);
  }
  return RunPython(assignment, task, std::move(order));
}

// host/lakelet_host/order.py describes the order.
Ending Workers::RunPython(const jobs::Assignment& assignment, LiveTask& task, Json order) {
  const Options& options = context_.options;
  const jobs::Attempt& attempt = assignment.attempt;
  const std::string scratch = fmt::format("{}/task-{}", options.database.temp_dir, attempt.id);
  const std::unique_ptr<const std::string, void (*)(const std::string*)> removal(
      &scratch, [](const std::string* folder) {
        std::error_code ignored;
        fs::remove_all(*folder, ignored);
      });
  order.update(
      {{"task_run_id", attempt.id},
       {"run_id", assignment.run.id},
       {"job_id", assignment.run.job_id},
       {"task_key", attempt.key},
       {"is_called", assignment.run.type == "WORKFLOW_RUN"},
       {"libraries", Items(attempt.settings, "libraries")},
       {"environment", Members(Named(assignment, "environments", "environment_key"), "spec")},
       {"cluster", ClusterOf(context_, assignment)},
       {"spark_master", options.spark_master},
       {"workspace_folder", WorkspacePath(context_, "/").Local()}});
  storage::Storage& disk = storage::LocalStorage();
  disk.CreateFolders(scratch);
  disk.Create(scratch + "/order.json", Dump(order));

  const auto process = host_.Start({"task", scratch}, ClientVariables(options));
  std::optional<int> status;
  while (!status) {
    if (*assignment.stop) process->Stop();
    status = process->Poll(std::chrono::milliseconds(20), [&](auto text) { task.log.Add(text); });
    task.log.Save(false);
  }

  const bool has_report = disk.Examine(scratch + "/report.json").has_value();
  const Json report = has_report ? ParseJson(disk.ReadAll(scratch + "/report.json")) : Json();
  const auto text = [&](const char* name) {
    return task.log.Masked(Text(report, name)).substr(0, jobs::limits::kOutputBytes);
  };
  if (report.contains("error")) return Failure(text("error"), text("trace"));
  if (*status != 0) {
    return Failure(*status > 128 ? fmt::format("The process was ended by signal {}", *status - 128)
                                 : fmt::format("The process exited with status {}", *status));
  }
  Ending ending;
  if (report.contains("result")) {
    ending.output["notebook_output"] = {
        {"result", text("result")},
        {"truncated", Text(report, "result").size() > jobs::limits::kOutputBytes}};
  }
  return ending;
}

std::shared_ptr<LiveTask> Workers::Live(int64_t attempt_id) {
  const std::scoped_lock lock(mutex_);
  if (!live_.contains(attempt_id)) throw Invalid("The task run {} is not running", attempt_id);
  return live_.at(attempt_id);
}

}  // namespace lakelet::server
