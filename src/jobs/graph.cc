#include "jobs/graph.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/error.h"

namespace lakelet::jobs {
namespace {

void Spread(const std::vector<std::vector<size_t>>& edges, std::vector<bool>& marked) {
  std::vector<size_t> open;
  for (size_t task = 0; task < marked.size(); ++task) {
    if (marked[task]) open.push_back(task);
  }
  while (!open.empty()) {
    const size_t task = open.back();
    open.pop_back();
    for (const size_t next : edges[task]) {
      if (!marked[next]) open.push_back(next);
      marked[next] = true;
    }
  }
}

// With 64 bits of mantissa where the machine has them, so that ids and times compare exactly.
long double NumberOf(const std::string& text, const std::string& op) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (text.empty() || end != text.data() + text.size() || std::isnan(number))
    throw Error(ErrorKind::kUsage, "{} compares numbers, and '{}' is not one", op, text);
  return number;
}

}  // namespace

Graph::Graph(std::vector<Task> tasks)
    : tasks_(std::move(tasks)), upstream_(tasks_.size()), downstream_(tasks_.size()) {
  for (size_t i = 0; i < tasks_.size(); ++i) {
    if (!indexes_.emplace(tasks_[i].key, i).second)
      throw Error(ErrorKind::kUsage, "Two tasks have the task_key '{}'", tasks_[i].key);
  }
  for (size_t i = 0; i < tasks_.size(); ++i) {
    for (const auto& [key, outcome] : tasks_[i].depends_on) {
      const std::optional<size_t> other = Find(key);
      if (!other) {
        throw Error(ErrorKind::kUsage, "The task '{}' depends on '{}', which is not in the job",
                    tasks_[i].key, key);
      }
      if (!outcome.empty() && tasks_[*other].type != "condition_task") {
        throw Error(ErrorKind::kUsage,
                    "The task '{}' asks for an outcome of '{}', which is not a condition_task",
                    tasks_[i].key, key);
      }
      upstream_[i].push_back(*other);
      downstream_[*other].push_back(i);
    }
  }
  RefuseCycles();
}

void Graph::RefuseCycles() const {
  std::vector<size_t> waiting;
  std::vector<size_t> order;
  for (size_t task = 0; task < tasks_.size(); ++task) {
    if (waiting.emplace_back(upstream_[task].size()) == 0) order.push_back(task);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (const size_t next : downstream_[order[i]]) {
      if (--waiting[next] == 0) order.push_back(next);
    }
  }
  if (order.size() == tasks_.size()) return;

  // Each task that is left waits for another that is, so following them comes round.
  std::vector<std::string> path;
  size_t task = std::ranges::max_element(waiting) - waiting.begin();
  while (std::ranges::find(path, tasks_[task].key) == path.end()) {
    path.push_back(tasks_[task].key);
    task = *std::ranges::find_if(upstream_[task], [&](size_t up) { return waiting[up] != 0; });
  }
  path.erase(path.begin(), std::ranges::find(path, tasks_[task].key));
  throw Error(ErrorKind::kUsage, "The tasks depend on each other in a cycle: {} -> {}",
              fmt::join(path, " -> "), path.front());
}

std::optional<size_t> Graph::Find(const std::string& key) const {
  const auto found = indexes_.find(key);
  return found == indexes_.end() ? std::nullopt : std::optional(found->second);
}

size_t Graph::IndexOf(const std::string& key) const {
  if (const std::optional<size_t> task = Find(key)) return *task;
  throw Error(ErrorKind::kUsage, "The job has no task '{}'", key);
}

void Graph::MarkDownstream(std::vector<bool>& marked) const {
  Spread(downstream_, marked);
}

void Graph::MarkUpstream(std::vector<bool>& marked) const {
  Spread(upstream_, marked);
}

Graph Graph::Only(const std::vector<std::string>& names) const {
  std::vector<bool> named(tasks_.size());
  std::vector<bool> above(tasks_.size());
  std::vector<bool> below(tasks_.size());
  for (const std::string& name : names) {
    std::string key = name;
    std::erase(key, '+');
    const size_t task = IndexOf(key);
    named[task] = true;
    if (name.starts_with('+')) above[task] = true;
    if (name.ends_with('+')) below[task] = true;
  }
  MarkUpstream(above);
  MarkDownstream(below);
  const auto is_chosen = [&](size_t task) { return named[task] || above[task] || below[task]; };
  std::vector<Task> tasks = tasks_;
  for (size_t task = 0; task < tasks.size(); ++task) {
    if (!is_chosen(task)) tasks[task].disabled = true;
    std::erase_if(tasks[task].depends_on,
                  [&](const Dependency& other) { return !is_chosen(IndexOf(other.key)); });
  }
  return Graph(std::move(tasks));
}

Result Verdict(RunIf run_if, const std::vector<Upstream>& upstream) {
  size_t failed = 0;
  size_t canceled = 0;
  size_t excluded = 0;
  size_t other_branch = 0;
  for (const Upstream& each : upstream) {
    if (IsFailure(each.result)) {
      ++failed;
      if (each.result == Result::kCanceled || each.result == Result::kUpstreamCanceled) ++canceled;
    } else if (each.result == Result::kExcluded || each.result == Result::kDisabled) {
      ++excluded;
    } else if (each.other_branch) {
      ++other_branch;
    }
  }
  if (upstream.empty()) return Result::kNone;
  if (excluded + other_branch == upstream.size()) return Result::kExcluded;

  const Result blocked = canceled == failed ? Result::kUpstreamCanceled : Result::kUpstreamFailed;
  switch (run_if) {
    case RunIf::kAllSuccess:
      if (failed != 0) return blocked;
      return other_branch == 0 ? Result::kNone : Result::kExcluded;
    case RunIf::kAtLeastOneSuccess:  // an excluded task counts as one
      return failed + other_branch < upstream.size() ? Result::kNone : blocked;
    case RunIf::kNoneFailed:
      return failed == 0 ? Result::kNone : blocked;
    case RunIf::kAtLeastOneFailed:
      return failed != 0 ? Result::kNone : Result::kExcluded;
    case RunIf::kAllFailed:
      return failed == upstream.size() ? Result::kNone : Result::kExcluded;
    case RunIf::kAllDone:
      break;
  }
  return Result::kNone;
}

bool Holds(const std::string& left, const std::string& op, const std::string& right) {
  if (op == "EQUAL_TO" || op == "NOT_EQUAL") return (left == right) == (op == "EQUAL_TO");
  const long double first = NumberOf(left, op);
  const long double second = NumberOf(right, op);
  if (first == second) return op.ends_with("_OR_EQUAL");
  return (first < second) == op.starts_with("LESS");
}

}  // namespace lakelet::jobs
