#include "server/runs/settings.h"

#include <algorithm>
#include <cctype>

#include "jobs/limits.h"
#include "server/api_error.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// Every type that the service has. Deployment tools can store those that cannot run here.
constexpr const char* kTypes =
    "sql_task notebook_task spark_python_task python_wheel_task condition_task for_each_task "
    "run_job_task ai_function_task ai_runtime_task alert_task clean_rooms_notebook_task "
    "dashboard_task dbt_cloud_task dbt_platform_task dbt_task gen_ai_compute_task pipeline_task "
    "power_bi_task python_operator_task spark_jar_task spark_submit_task";

// In the order of jobs::RunIf.
constexpr const char* kRunIf =
    "ALL_SUCCESS AT_LEAST_ONE_SUCCESS NONE_FAILED ALL_DONE AT_LEAST_ONE_FAILED ALL_FAILED";

constexpr const char* kNamedOverrides = "notebook_params sql_params python_named_params";

int64_t Between(const Json& object, const char* name, int64_t least, int64_t most,
                int64_t otherwise) {
  const int64_t number = Number(object, name).value_or(otherwise);
  if (number < least || number > most)
    throw Invalid("The field {} must be from {} to {}", name, least, most);
  return number;
}

int64_t TimeoutMs(const Json& object) {
  return Between(object, "timeout_seconds", 0, INT32_MAX, 0) * 1000;
}

void RefuseLongLists(const Json& object) {
  for (const auto& [name, value] : object.items()) {
    if (value.is_structured() && value.size() > jobs::limits::kTasksInJob)
      throw Invalid("A job can have at most {} {}", jobs::limits::kTasksInJob, name);
  }
}

// A map or a list whose values are all text, as numbers and booleans then are.
Json AsTexts(Json values) {
  for (Json& value : values) value = Text({{"parameter", value}}, "parameter");
  return values;
}

std::string TypeOf(const Json& task, const std::string& key) {
  std::string type;
  for (const auto& [name, value] : task.items()) {
    if (!name.ends_with("_task") || value.is_null()) continue;
    if (!IsOneOf(name, kTypes)) throw Invalid("The task '{}' has the unknown type {}", key, name);
    if (!type.empty()) throw Invalid("The task '{}' has two types: {} and {}", key, type, name);
    type = name;
  }
  if (!type.empty()) return type;
  throw Invalid("The task '{}' has no type. Give it a sql_task, a notebook_task or the like", key);
}

// Makes text of what must be text, so that the scheduler can rely on it.
Json CheckedWork(const std::string& type, Json work) {
  const auto require = [&](const char* name) { work[name] = RequiredText(work, name); };
  const auto texts = [&](const char* name, const Json& (*read)(const Json&, std::string_view)) {
    Field(work, name).is_null() ? static_cast<void>(work.erase(name))
                                : static_cast<void>(work[name] = AsTexts(read(work, name)));
  };
  if (type == "notebook_task") {
    require("notebook_path");
    texts("base_parameters", Members);
  } else if (type == "spark_python_task") {
    require("python_file");
    texts("parameters", Items);
  } else if (type == "python_wheel_task") {
    require("package_name");
    require("entry_point");
    texts("parameters", Items);
    texts("named_parameters", Members);
  } else if (type == "sql_task") {
    if (Only(work, "query file alert dashboard").size() != 1)
      throw Invalid("A sql_task has one of query, file, alert and dashboard");
    texts("parameters", Members);
  } else if (type == "condition_task") {
    require("op");
    Choice(work, "op",
           "EQUAL_TO NOT_EQUAL GREATER_THAN GREATER_THAN_OR_EQUAL LESS_THAN LESS_THAN_OR_EQUAL");
    for (const char* side : {"left", "right"}) work[side] = Text(work, side);
  } else if (type == "for_each_task") {
    require("inputs");
  } else if (type == "run_job_task") {
    RequiredText(work, "job_id");
    texts("job_parameters", Members);
  }
  return work;
}

jobs::Task TaskOf(const Json& given, const Json& settings) {
  const std::string key = RequiredText(given, "task_key");
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (key.size() > 100 || !std::ranges::all_of(key, is_allowed))
    throw Invalid("A task_key has at most 100 letters, digits, dashes and underscores: '{}'", key);
  const std::vector<std::string> rules = Split(kRunIf, ' ');
  jobs::Task task{.key = key,
                  .type = TypeOf(given, key),
                  .settings = given,
                  .run_if = static_cast<jobs::RunIf>(
                      std::ranges::find(rules, Choice(given, "run_if", kRunIf)) - rules.begin()),
                  .disabled = Flag(given, "disabled"),
                  .timeout_ms = TimeoutMs(given),
                  .max_retries = Between(given, "max_retries", -1, INT32_MAX, 0),
                  .retry_interval_ms = Between(given, "min_retry_interval_millis", 0, INT32_MAX, 0),
                  .retry_on_timeout = Flag(given, "retry_on_timeout")};
  const Json& work = task.settings[task.type] = CheckedWork(task.type, Members(given, task.type));
  Items(given, "libraries");
  for (const Json& other : Items(given, "depends_on")) {
    task.depends_on.push_back({RequiredText(other, "task_key"), Lower(Text(other, "outcome"))});
    if (other.contains("outcome") && !IsOneOf(task.depends_on.back().outcome, "true false"))
      throw Invalid("The task '{}' asks for an outcome that is neither true nor false", key);
  }
  for (const auto& [field, list] :
       {std::pair("job_cluster_key", "job_clusters"), {"environment_key", "environments"}}) {
    const std::string name = Text(given, field);
    const auto is_it = [&, field](const Json& each) { return Text(each, field) == name; };
    if (!name.empty() && std::ranges::none_of(Items(settings, list), is_it))
      throw Invalid("The task '{}' has the {} '{}', which is not in {}", key, field, name, list);
  }
  if (task.type == "for_each_task") {
    const Json& each = Members(work, "task");
    if (each.contains("for_each_task") || !Items(each, "depends_on").empty())
      throw Invalid("The task inside '{}' cannot be a for_each_task, or have depends_on", key);
    task.each = std::make_shared<jobs::Task>(TaskOf(each, settings));
    task.concurrency = Between(work, "concurrency", 1, 100, 1);
  }
  return task;
}

jobs::Graph GraphOf(const Json& settings) {
  if (IsSingleTask(settings)) {
    Json task = With(Only(settings, kTypes),
                     Only(settings,
                          "libraries new_cluster existing_cluster_id timeout_seconds max_retries "
                          "min_retry_interval_millis retry_on_timeout"));
    task["task_key"] = "task";
    return jobs::Graph({TaskOf(task, settings)});
  }
  for (const auto& [name, value] : settings.items()) {
    if (name.ends_with("_task")) throw Invalid("The field {} does not belong in a job", name);
  }
  std::vector<jobs::Task> tasks;
  for (const Json& task : Items(settings, "tasks")) tasks.push_back(TaskOf(task, settings));
  return jobs::Graph(std::move(tasks));
}

Json OverridesOf(const Json& request) {
  Json overrides = Json::object();
  for (const std::string& name : Split(kNamedOverrides, ' ')) {
    if (!Members(request, name).empty()) overrides[name] = AsTexts(Members(request, name));
  }
  if (!Items(request, "python_params").empty())
    overrides["python_params"] = AsTexts(Items(request, "python_params"));
  return overrides;
}

// Puts each of `changes` in the place of the item with the same `key`, or at the end.
Json Merged(Json items, const Json& changes, const char* key) {
  for (const Json& change : changes) {
    const auto same = std::ranges::find_if(
        items, [&](const Json& item) { return Field(item, key) == Field(change, key); });
    same == items.end() ? items.push_back(change) : static_cast<void>(*same = change);
  }
  return items;
}

}  // namespace

bool IsSingleTask(const Json& settings) {
  return Items(settings, "tasks").empty() && !Only(settings, kTypes).empty();
}

Json CompleteSettings(Json settings) {
  PlanOf(settings, Json::object());
  settings = With({{"name", "Untitled"},
                   {"max_concurrent_runs", 1},
                   {"timeout_seconds", 0},
                   {"email_notifications", Json::object()},
                   {"webhook_notifications", Json::object()}},
                  Without(std::move(settings), "access_control_list"));
  settings["format"] = IsSingleTask(settings) ? "SINGLE_TASK" : "MULTI_TASK";
  if (!settings.contains("tasks")) return settings;
  for (Json& task : settings["tasks"]) {
    task = With({{"run_if", "ALL_SUCCESS"},
                 {"timeout_seconds", 0},
                 {"email_notifications", Json::object()}},
                task);
  }
  return settings;
}

Json UpdatedSettings(Json settings, const Json& request) {
  RefuseLongLists(request);
  RefuseLongLists(Members(request, "new_settings"));
  const auto key_of = [](const std::string& list) -> const char* {
    if (list == "tasks") return "task_key";
    if (list == "job_clusters") return "job_cluster_key";
    return list == "environments" ? "environment_key" : nullptr;
  };
  for (const Json& field : AsTexts(Items(request, "fields_to_remove"))) {
    const std::vector<std::string> path = Split(field.get<std::string>(), '/');
    if (path.size() == 1) {
      settings.erase(path[0]);
    } else if (path.size() == 2 && key_of(path[0]) != nullptr) {
      std::erase_if((settings[path[0]] = Json(Items(settings, path[0]))).get_ref<Json::array_t&>(),
                    [&](const Json& item) { return Text(item, key_of(path[0])) == path[1]; });
    } else {
      throw Invalid("{} cannot be removed. Name a field of the job, or tasks/KEY", Dump(field));
    }
  }
  const Json& changes = Members(request, "new_settings");
  for (const auto& [name, value] : changes.items()) {
    settings[name] = key_of(name) == nullptr
                         ? value
                         : Merged(Items(settings, name), Items(changes, name), key_of(name));
  }
  return settings;
}

jobs::Plan PlanOf(const Json& settings, const Json& request) {
  RefuseLongLists(settings);
  RefuseLongLists(request);
  // Without its type named, GCC 12 would destroy the run twice if GraphOf threw.
  jobs::Plan plan{
      .run = jobs::Run{.name = Text(settings, "run_name", Text(settings, "name", "Untitled")),
                       .type = "SUBMIT_RUN",
                       .trigger = "ONE_TIME",
                       .idempotency_token = Text(request, "idempotency_token"),
                       .settings = Without(settings, "tasks"),
                       .overrides = OverridesOf(request)},
      .graph = GraphOf(settings),
      .timeout_ms = IsSingleTask(settings) ? 0 : TimeoutMs(settings),
      .most_runs = static_cast<size_t>(Between(settings, "max_concurrent_runs", 0, 1000, 1)),
      .queues = Flag(Members(settings, "queue"), "enabled")};
  if (plan.run.idempotency_token.size() > 64)
    throw Invalid("An idempotency_token has at most 64 characters");
  for (const Json& parameter : Items(settings, "parameters"))
    plan.run.parameters[RequiredText(parameter, "name")] = Text(parameter, "default");
  const Json& given = Members(request, "job_parameters");
  for (const auto& each : given.items()) plan.run.parameters[each.key()] = Text(given, each.key());
  if (Dump(plan.run.parameters).size() + Dump(plan.run.overrides).size() >
      jobs::limits::kParameterBytes)
    throw Invalid("The parameters of a run can take at most {} bytes",
                  jobs::limits::kParameterBytes);
  if (const Json only = AsTexts(Items(request, "only")); !only.empty())
    plan.graph = plan.graph.Only(only.get<std::vector<std::string>>());
  return plan;
}

jobs::Plan PlanOfJob(const Json& job, const Json& request) {
  const Json& settings = Field(job, "settings");
  jobs::Plan plan = PlanOf(settings, request);
  if (plan.graph.Tasks().empty()) throw Invalid("Job {} has no tasks", Text(job, "job_id"));
  plan.run.job_id = Number(job, "job_id").value_or(0);
  plan.run.type = "JOB_RUN";
  if (!settings.contains("queue")) plan.queues = Flag(job, "_queues");
  plan.queues = Flag(Members(request, "queue"), "enabled", plan.queues);
  // A token is its job's own, and a repair keeps to the same tasks.
  if (!plan.run.idempotency_token.empty()) plan.run.idempotency_token += " " + Text(job, "job_id");
  plan.run.settings.update(Only(request, "only"));
  return plan;
}

Json RequestOfRepair(const jobs::Run& run, const Json& repair) {
  Json request = With(run.overrides, Only(run.settings, "only"));
  request["job_parameters"] = With(run.parameters, Members(repair, "job_parameters"));
  request.update(OverridesOf(repair), true);
  return request;
}

}  // namespace lakelet::server
