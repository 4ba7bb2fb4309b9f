#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "catalog/sqlite.h"
#include "server/sql/statement.h"

namespace lakelet::server {

// Statements, their results and the links to those, on disk: a statement that is over takes no
// memory, and outlasts the process. Callable from any thread.
class History {
 public:
  // Statements that an earlier process left unfinished are marked as failed.
  History(const std::string& folder, bool durable, int64_t keep_results_ms);

  // With an id and a time. Ids sort by time.
  Statement NewStatement();

  // Where the chunks of a large result are.
  std::string ResultPath(const std::string& id) const { return results_ + "/" + id; }

  // Does nothing to one that is over already.
  void Put(const Statement& statement);

  // One whose result has expired is CLOSED.
  std::optional<Statement> Find(const std::string& id);

  // Drops a result before its time.
  void Close(const std::string& id);

  // Newest first, without results. A list that is empty lets everything pass.
  struct Filter {
    Json states = Json::array();
    Json warehouse_ids = Json::array();
    Json ids = Json::array();
    int64_t from_ms = 0;
    int64_t to_ms = INT64_MAX;
    std::string before_id;
    int64_t most = 100;
  };
  std::vector<Statement> List(const Filter& filter);

  // A secret that gives whoever has it one chunk, for a while.
  struct Link {
    std::string secret;
    std::string statement_id;
    int64_t chunk = 0;
    int64_t expires_ms = 0;
  };
  Link NewLink(const Statement& statement, int64_t chunk);
  std::optional<Link> FindLink(const std::string& secret);

  // Frees the space of what has expired.
  void Sweep();

 private:
  const std::string results_;
  const int64_t keep_results_ms_;
  std::mutex mutex_;
  catalog::Sqlite sqlite_;
  int64_t last_key_ = 0;
};

}  // namespace lakelet::server
