#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "jobs/python_host.h"
#include "jobs/scheduler.h"
#include "server/context.h"
#include "server/runs/sql_session.h"
#include "server/runs/task_log.h"

namespace lakelet::server {

// What a task has while it runs.
struct LiveTask {
  TaskLog log;
  SqlSession sql;

  // Managed tables that its Spark is writing, by id. The files of one that never gets its name are
  // deleted when the task ends.
  std::mutex mutex;
  std::map<std::string, std::pair<catalog::Entry, std::unique_ptr<catalog::Catalog::Claim>>>
      new_tables;
};

// Does the work of tasks: SQL on the engine, and Python in a process. Callable from any thread.
class Workers {
 public:
  explicit Workers(Context& context);

  // Throws if the task cannot start.
  jobs::Ending Work(const jobs::Assignment& assignment);

  // Throws ApiError unless the attempt is running.
  std::shared_ptr<LiveTask> Live(int64_t attempt_id);

  std::string LogPath(int64_t attempt_id) const { return fmt::format("{}/{}", logs_, attempt_id); }

 private:
  jobs::Ending Dispatch(const jobs::Assignment& assignment, LiveTask& task);
  jobs::Ending RunPython(const jobs::Assignment& assignment, LiveTask& task, Json order);

  Context& context_;
  const std::string logs_;
  jobs::PythonHost host_;
  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<LiveTask>> live_;
};

}  // namespace lakelet::server
