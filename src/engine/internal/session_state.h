#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_set>

#include "engine/internal/duckdb.h"
#include "engine/session.h"

namespace lakelet::engine {

// What adapters can reach of a session, through its ClientContext, from any thread.
class SessionState : public duckdb::ClientContextState {
 public:
  SessionState(DatabaseOptions database, SessionOptions session)
      : database_(std::move(database)), session_(std::move(session)), dialect_(session_.dialect) {}

  static void Attach(duckdb::ClientContext& context, DatabaseOptions database,
                     SessionOptions session);

  // A connection that no Session made has default options, and nobody hears its notices.
  static SessionState& Of(duckdb::ClientContext& context);

  const DatabaseOptions& Options() const { return database_; }
  Dialect SqlDialect() const { return dialect_; }
  void SetDialect(Dialect dialect) { dialect_ = dialect; }

  // Tells the user, once for each statement however often the statement is bound or run.
  void Notify(const std::string& notice);

  // Called while binding, so that no row is handed out until the statement has run to its end.
  void HoldResult() { hold_result_ = true; }
  bool HoldsResult() const { return hold_result_; }

  // Forgets the last statement's notices, and that its result was held.
  void BeginStatement();

  // DuckDB forgets an interrupt whenever it starts a statement. This one lasts until it is cleared.
  void SetInterrupted(bool interrupted) { interrupted_ = interrupted; }
  void ThrowIfInterrupted() const;

  bool Running() const { return running_; }

  void QueryBegin(duckdb::ClientContext& context) override;
  using ClientContextState::QueryEnd;
  void QueryEnd() override { running_ = false; }

 private:
  const DatabaseOptions database_;
  const SessionOptions session_;
  std::atomic<Dialect> dialect_;
  std::atomic<bool> hold_result_ = false;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> running_ = false;
  std::mutex notice_mutex_;
  std::unordered_set<std::string> notices_;
};

}  // namespace lakelet::engine
