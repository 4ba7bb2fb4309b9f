#pragma once

#include <atomic>
#include <optional>

#include "engine/internal/session_state.h"

namespace lakelet::engine {

// While it exists, the session reports the progress of work that is not one of DuckDB's queries.
class OwnProgress {
 public:
  explicit OwnProgress(duckdb::ClientContext& context)
      : session_(SessionState::Of(context)), state_(StateOf(context)) {
    state_.fraction = 0;
  }
  OwnProgress(const OwnProgress&) = delete;
  OwnProgress& operator=(const OwnProgress&) = delete;
  ~OwnProgress() { state_.fraction = -1; }

  // Throws if the session has been interrupted. Callable from any thread, as is Of.
  void Report(double fraction) const {
    session_.ThrowIfInterrupted();
    state_.fraction.store(fraction, std::memory_order_relaxed);
  }

  static std::optional<double> Of(duckdb::ClientContext& context) {
    const double fraction = StateOf(context).fraction;
    return fraction < 0 ? std::nullopt : std::optional(fraction);
  }

 private:
  struct State : duckdb::ClientContextState {
    std::atomic<double> fraction = -1;
  };

  static State& StateOf(duckdb::ClientContext& context) {
    return *context.registered_state->GetOrCreate<State>("lakelet_progress");
  }

  const SessionState& session_;
  State& state_;
};

}  // namespace lakelet::engine
