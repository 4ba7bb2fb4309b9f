#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "catalog/sqlite.h"
#include "jobs/run.h"

namespace lakelet::jobs {

// Runs and their attempts, on disk: one that is over takes no memory, and outlasts the process.
// Callable from any thread.
class Ledger {
 public:
  // What an earlier process left unfinished is marked as failed. If `durable`, a change also
  // survives a loss of power.
  Ledger(const std::string& path, bool durable);

  int64_t NewId();

  struct Changes {
    std::map<int64_t, Run> runs;
    std::map<int64_t, Attempt> attempts;
    std::map<int64_t, Json> outputs;  // of attempts

    bool IsEmpty() const { return runs.empty() && attempts.empty(); }
  };

  // All of them or none.
  void Save(const Changes& changes);

  std::optional<Run> FindRun(int64_t id);
  std::optional<Attempt> FindAttempt(int64_t id);

  // Null if it has none.
  Json OutputOf(int64_t attempt_id);

  // In the order in which they were made.
  std::vector<Attempt> AttemptsOf(int64_t run_id, size_t skip = 0, size_t most = INT32_MAX);

  // The latest at each task, or at each input of a for-each.
  std::vector<Attempt> LatestAttemptsOf(int64_t run_id);

  // The id of the run that was started with a token, even if it has been deleted. 0 if none was.
  int64_t FindToken(const std::string& token);

  // Newest first.
  struct Filter {
    int64_t job_id = 0;  // 0 for any
    std::string type;    // empty for any
    bool active = true;
    bool over = true;
    int64_t from_ms = 0;
    int64_t to_ms = INT64_MAX;
    int64_t before_id = INT64_MAX;
    int64_t skip = 0;
    int64_t most = 20;
  };
  std::vector<Run> List(const Filter& filter);

  // Deletes a run with its iterations. Returns the ids of their attempts.
  std::vector<int64_t> Delete(int64_t run_id);

 private:
  std::vector<catalog::Sqlite::Row> Select(const std::string& sql,
                                           std::initializer_list<std::string_view> values);

  std::mutex mutex_;
  catalog::Sqlite sqlite_;
  int64_t last_id_ = 0;
};

}  // namespace lakelet::jobs
