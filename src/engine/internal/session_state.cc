#include "engine/internal/session_state.h"

#include "base/error.h"

namespace lakelet::engine {
namespace {

constexpr const char* kStateKey = "lakelet";

}  // namespace

void SessionState::Attach(duckdb::ClientContext& context, DatabaseOptions database,
                          SessionOptions session) {
  context.registered_state->Insert(
      kStateKey, duckdb::make_shared_ptr<SessionState>(std::move(database), std::move(session)));
}

SessionState& SessionState::Of(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<SessionState>(kStateKey, DatabaseOptions{},
                                                              SessionOptions{});
}

void SessionState::Notify(const std::string& notice) {
  const std::scoped_lock lock(notice_mutex_);
  if (session_.on_notice && notices_.insert(notice).second) session_.on_notice(notice);
}

void SessionState::BeginStatement() {
  hold_result_ = false;
  const std::scoped_lock lock(notice_mutex_);
  notices_.clear();
}

void SessionState::ThrowIfInterrupted() const {
  if (interrupted_) throw Error(ErrorKind::kInterrupted, "Interrupted");
}

void SessionState::QueryBegin(duckdb::ClientContext& context) {
  running_ = true;
  if (interrupted_) context.Interrupt();
}

}  // namespace lakelet::engine
