#include "jobs/dynamic_values.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include "base/error.h"
#include "jobs/limits.h"

namespace lakelet::jobs {
namespace {

using Path = std::span<const std::string>;

// Nothing for a member that there is not.
using Value = std::optional<std::string>;

// The parts of `a.b.c`, of which one in backticks can hold anything. None if it is no such path.
std::vector<std::string> PathOf(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (const unsigned char c : text) {
    if (c == '`') {
      quoted = !quoted;
    } else if (c == '.' && !quoted) {
      parts.emplace_back();
    } else if (quoted || std::isalnum(c) != 0 || c == '_' || c == '-') {
      parts.back() += c;
    } else {
      return {};
    }
  }
  if (quoted || std::ranges::find(parts, "") != parts.end()) return {};
  return parts;
}

std::string TextOf(const Json& json) {
  return json.is_string() ? json.get<std::string>()
                          : json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string Lower(std::string_view text) {
  std::string lower;
  for (const unsigned char c : text) lower += std::tolower(c);
  return lower;
}

Value Inside(const Json& json, Path path) {
  if (path.empty()) return TextOf(json);
  return json.contains(path[0]) ? Inside(json[path[0]], path.subspan(1)) : std::nullopt;
}

Value OfTime(int64_t milliseconds, Path path) {
  const std::tm time = fmt::gmtime(milliseconds / 1000);
  const int weekday = time.tm_wday == 0 ? 7 : time.tm_wday;
  const Json members = {{"iso_date", fmt::format("{:%F}", time)},
                        {"iso_datetime", fmt::format("{:%FT%T}.{:03}Z", time, milliseconds % 1000)},
                        {"iso_weekday", weekday},
                        {"is_weekday", weekday <= 5},
                        {"year", time.tm_year + 1900},
                        {"month", time.tm_mon + 1},
                        {"day", time.tm_mday},
                        {"hour", time.tm_hour},
                        {"minute", time.tm_min},
                        {"second", time.tm_sec},
                        {"timestamp_ms", milliseconds}};
  return path.size() == 1 ? Inside(members, path) : std::nullopt;
}

Value OfJob(const Run& run, const Parameters* parameters, Path path) {
  if (path.empty()) return std::nullopt;
  if (path[0] == "start_time") return OfTime(run.created_ms, path.subspan(1));
  if (path.size() == 1) {
    return Inside({{"id", run.job_id},
                   {"name", run.name},
                   {"run_id", run.id},
                   {"repair_count", run.passes.size() - 1}},
                  path);
  }
  if (path[0] == "trigger" && path[1] == "time") return OfTime(run.created_ms, path.subspan(2));
  if (path.size() != 2) return std::nullopt;
  if (path[0] == "trigger" && path[1] == "type") return Lower(run.trigger);
  if (path[0] != "parameters" || parameters == nullptr || !parameters->contains(path[1]))
    return std::nullopt;
  return parameters->at(path[1]);
}

Value OfTask(const Attempt& task, Path path) {
  if (path.size() != 1) return std::nullopt;
  Json members = {{"name", task.key}, {"run_id", task.id}, {"execution_count", task.number + 1}};
  if (task.type == "notebook_task") members.update(task.settings.at(task.type));
  if (task.state.IsOver()) {
    members["result_state"] = Lower(NameOf(task.state.result));
    members["error_code"] = IsFailure(task.state.result) ? "RunExecutionError" : "";
  }
  return Inside(members, path);
}

Value OfOutput(const Attempt& task, Path path) {
  if (path.empty()) return std::nullopt;
  if (path[0] == "rows" && task.rows.is_object()) {
    throw Error(ErrorKind::kLimit,
                "The result of the task '{}' has over {} rows or {} bytes, which is more than a "
                "reference can hold",
                task.key, limits::kOutputRows, limits::kValueBytes);
  }
  if (path[0] == "rows" && path.size() == 1 && task.rows.is_array()) return TextOf(task.rows);
  if (path[0] != "first_row" || task.rows.empty()) return std::nullopt;
  return Inside(task.rows.front(), path.subspan(1));
}

Value OfOtherTask(const Scope& scope, Path path) {
  const Attempt* task = path.size() < 2 ? nullptr : scope.latest(path[0]);
  if (task == nullptr) return std::nullopt;
  if (path[1] == "values" && path.size() > 2) return Inside(task->values, path.subspan(2));
  if (path[1] == "output") return OfOutput(*task, path.subspan(2));
  return OfTask(*task, path.subspan(1));
}

// The names from before there were namespaces.
Value OfRetired(const Scope& scope, Path path) {
  const Json members = {
      {"job_id", scope.run.job_id},
      {"run_id", scope.attempt.id},
      {"parent_run_id", scope.run.id},
      {"task_key", scope.attempt.key},
      {"task_retry_count", scope.attempt.number},
      {"start_time", scope.run.created_ms},
      {"start_date", fmt::format("{:%F}", fmt::gmtime(scope.run.created_ms / 1000))}};
  return Inside(members, path);
}

// Nothing if the text is not a reference. `parameters` is null while those are being resolved.
Value Lookup(std::string_view reference, const Scope& scope, const Parameters* parameters) {
  const std::vector<std::string> parts = PathOf(reference);
  if (parts.empty()) return std::nullopt;
  const std::string& space = parts[0];
  const Path path = Path(parts).subspan(1);
  Value value;
  if (space == "input" && !scope.attempt.input.is_null()) {
    value = Inside(scope.attempt.input.at(0), path);
  } else if (path.empty()) {
    return OfRetired(scope, parts);
  } else if (space == "job") {
    value = OfJob(scope.run, parameters, path);
  } else if (space == "task") {
    value = OfTask(scope.attempt, path);
  } else if (space == "tasks") {
    value = OfOtherTask(scope, path);
  } else if (space == "workspace") {
    value = Inside({{"id", scope.workspace.id}, {"url", scope.workspace.url}}, path);
  } else {
    return std::nullopt;
  }
  if (value) return value;
  throw Error(ErrorKind::kUsage, "The reference {{{{{}}}}} has no value. Check its spelling{}",
              reference,
              space == "tasks" ? ", and that it names a task upstream which set the value" : "");
}

// Fills in the references of one attempt, which cannot grow without bound in all.
class Filler {
 public:
  Filler(const Scope& scope, const Parameters* parameters)
      : scope_(scope), parameters_(parameters) {}

  std::string Fill(std::string_view text) {
    std::string filled;
    for (size_t end = text.find("}}"); end != std::string::npos; end = text.find("}}")) {
      const size_t start = text.rfind("{{", end);
      const Value value =
          start == std::string::npos
              ? std::nullopt
              : Lookup(text.substr(start + 2, end - start - 2), scope_, parameters_);
      filled += text.substr(0, value ? start : end + 2);
      filled += value.value_or("");
      text.remove_prefix(end + 2);
      bytes_ += value ? value->size() : 0;
      if (bytes_ > limits::kResolvedBytes) {
        throw Error(ErrorKind::kLimit, "The references of a task can give at most {} bytes",
                    limits::kResolvedBytes);
      }
    }
    return filled += text;
  }

  Json FillAll(Json json) {
    if (json.is_string()) return Fill(json.get_ref<const std::string&>());
    if (json.is_structured()) {
      for (Json& member : json) member = FillAll(std::move(member));
    }
    return json;
  }

 private:
  const Scope& scope_;
  const Parameters* parameters_;
  size_t bytes_ = 0;
};

// Where a type of task has its parameters, and the member of `run-now` that overrides them.
struct Place {
  std::string_view type;
  const char* member;
  const char* overridden_by;
  bool named = true;
};

constexpr auto kPlaces = std::to_array<Place>({
    {"notebook_task", "base_parameters", "notebook_params"},
    {"sql_task", "parameters", "sql_params"},
    {"run_job_task", "job_parameters", ""},
    {"spark_python_task", "parameters", "python_params", false},
    {"python_wheel_task", "parameters", "python_params", false},
    {"python_wheel_task", "named_parameters", "python_named_params"},
});

Parameters JobParameters(const Scope& scope) {
  Filler filler(scope, nullptr);
  Parameters parameters = scope.run.parameters;
  for (auto& [name, value] : parameters) value = filler.Fill(value);
  return parameters;
}

}  // namespace

Json Resolve(const Scope& scope) {
  const std::string& type = scope.attempt.type;
  Json work = scope.attempt.settings.at(type);
  // A called notebook's arguments come from running code, and are plain text.
  if (scope.run.type == "WORKFLOW_RUN") return work;
  if (type == "for_each_task") work.erase("task");

  const Parameters parameters = JobParameters(scope);
  for (const Place& place : kPlaces) {
    if (place.type != type || !scope.run.overrides.contains(place.overridden_by)) continue;
    const Json& given = scope.run.overrides[place.overridden_by];
    place.named ? work[place.member].update(given) : static_cast<void>(work[place.member] = given);
  }
  work = Filler(scope, &parameters).FillAll(std::move(work));
  for (const Place& place : kPlaces) {
    // A wheel is given them only if it takes its arguments by name.
    if (place.type != type || !place.named) continue;
    if (type == "python_wheel_task" && !work.contains(place.member)) continue;
    for (const auto& [name, value] : parameters) work[place.member][name] = value;
  }
  return work;
}

}  // namespace lakelet::jobs
