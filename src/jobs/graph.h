#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "jobs/state.h"

// The tasks of a job, and the rules by which one's end decides another's start.
namespace lakelet::jobs {

using Json = nlohmann::json;

enum class RunIf : uint8_t {
  kAllSuccess,
  kAtLeastOneSuccess,
  kNoneFailed,
  kAllDone,
  kAtLeastOneFailed,
  kAllFailed,
};

struct Dependency {
  std::string key;
  std::string outcome;  // that a condition must have had, or empty
};

struct Task {
  std::string key;
  std::string type;  // the member of `settings` that says what to do, such as sql_task
  Json settings;
  std::vector<Dependency> depends_on;
  RunIf run_if = RunIf::kAllSuccess;
  bool disabled = false;
  int64_t timeout_ms = 0;   // 0 for none
  int64_t max_retries = 0;  // -1 for no end
  int64_t retry_interval_ms = 0;
  bool retry_on_timeout = false;

  // Of a for_each_task: what is run for each input, and how many at once.
  std::shared_ptr<const Task> each;
  size_t concurrency = 1;
};

class Graph {
 public:
  Graph() = default;

  // Throws Error for a key that is used twice, a dependency that is not there, and a cycle.
  explicit Graph(std::vector<Task> tasks);

  const std::vector<Task>& Tasks() const { return tasks_; }

  std::optional<size_t> Find(const std::string& key) const;

  // Throws Error if there is no such task.
  size_t IndexOf(const std::string& key) const;

  // In the order of the task's `depends_on`.
  const std::vector<size_t>& Upstream(size_t task) const { return upstream_[task]; }
  const std::vector<size_t>& Downstream(size_t task) const { return downstream_[task]; }

  // Marks everything that depends on a marked task, or that one depends on, however distantly.
  void MarkDownstream(std::vector<bool>& marked) const;
  void MarkUpstream(std::vector<bool>& marked) const;

  // Disables every task but those named, and frees these of the others. A name such as `+a` takes
  // along what is upstream of a, and `a+` what is downstream.
  Graph Only(const std::vector<std::string>& names) const;

 private:
  void RefuseCycles() const;

  std::vector<Task> tasks_;
  std::map<std::string, size_t> indexes_;
  std::vector<std::vector<size_t>> upstream_;
  std::vector<std::vector<size_t>> downstream_;
};

// How a dependency ended.
struct Upstream {
  Result result = Result::kSuccess;
  bool other_branch = false;  // it is a condition, whose outcome is not the one asked for
};

// kNone if the task is to run, and otherwise the result with which it is skipped.
Result Verdict(RunIf run_if, const std::vector<Upstream>& upstream);

// Of a condition_task. Throws Error if an ordering is asked of something that is no number.
bool Holds(const std::string& left, const std::string& op, const std::string& right);

}  // namespace lakelet::jobs
