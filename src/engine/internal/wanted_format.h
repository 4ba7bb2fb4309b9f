#pragma once

#include "engine/internal/duckdb.h"
#include "engine/result.h"

namespace lakelet::engine {

// While a session has this state, a SELECT runs to its end and makes its rows in this format. They
// are then to be had only from `HeldQueryOf`.
struct WantedFormat : duckdb::ClientContextState {
  static constexpr const char* kKey = "lakelet_format";

  duckdb::shared_ptr<duckdb::ResultFormat> format;
  bool was_used = false;
};

duckdb::QueryResult& HeldQueryOf(const Result::Impl& result);

}  // namespace lakelet::engine
