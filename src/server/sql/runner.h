#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/threads.h"
#include "engine/session.h"
#include "server/masks.h"
#include "server/sql/chunks.h"
#include "server/sql/history.h"

namespace lakelet::server {

struct StatementRequest {
  std::string sql;
  std::vector<engine::Parameter> parameters;
  std::string warehouse_id;
  std::string session_id;  // or else it has a session to itself, which starts in:
  std::string catalog;
  std::string schema;
  std::string tags;
  ResultOptions result;
};

// The first word of a statement, in capitals.
std::string VerbOf(std::string_view sql);

// Makes a catalog, a schema or both a session's current ones. Either may be empty.
void UseNamespace(engine::Session& session, engine::Dialect dialect, const std::string& catalog,
                  const std::string& schema);

// Runs statements, each on a thread of its own, and hands them to the history when they are over.
// Callable from any thread. A request that cannot be taken throws ApiError.
class Runner {
 public:
  Runner(const engine::Database& database, engine::Dialect dialect, History& history,
         const Masks& masks);
  ~Runner();

  // Returns the statement when it is over, or as it is after `patience`.
  Statement Run(StatementRequest request, std::chrono::milliseconds patience);

  // Returns when the work has stopped, or after a few seconds. One that is over stays as it is.
  void Cancel(const std::string& id);

  // Returns the statement when it is over, or as it is after `patience`.
  Statement Await(const std::string& id, std::chrono::milliseconds patience);
  Statement Find(const std::string& id) { return Await(id, {}); }

  // Brings the history up to date with the statements that are not over.
  void Record();

  // `settings` are the API's session_confs. `chosen` takes the place of the server's dialect.
  std::string OpenSession(const std::string& catalog, const std::string& schema,
                          const Json& settings, std::optional<engine::Dialect> chosen = {});
  void CloseSession(const std::string& id);

  // Ends statements that are past their session's timeout, and sessions that are long idle.
  void Tidy();

  // Cancels every statement, and takes no more.
  void Stop();

 private:
  struct Session;
  struct Work;

  std::shared_ptr<Session> NewSession(engine::Dialect dialect) const;
  std::shared_ptr<Session> SpareSession() const noexcept;
  void Serve();
  void Execute(Work& work, Session& session, Statement& statement);
  void Finish(Work& work, Statement statement);
  void Cancel(const std::function<bool(const Work&)>& chosen);

  const engine::Database& database_;
  const engine::Dialect dialect_;
  History& history_;
  const Masks& masks_;

  std::mutex mutex_;  // of what follows, and of what changes in a Work
  std::condition_variable queued_;
  std::deque<std::shared_ptr<Work>> queue_;
  size_t queued_bytes_ = 0;
  std::map<std::string, std::shared_ptr<Work>> unfinished_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;
  size_t workers_ = 0;
  size_t busy_workers_ = 0;
  bool stopping_ = false;
  Threads threads_;
};

}  // namespace lakelet::server
