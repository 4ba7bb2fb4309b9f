#pragma once

#include <string>
#include <vector>

#include "engine/session.h"

namespace lakelet::engine {

struct Description {
  std::vector<render::Column> columns;
  // No function in it, such as `random` or `now`, can answer differently another time.
  bool is_repeatable = true;
};

// Binds one query of the `duckdb` dialect, and does not run it.
Description Describe(Session& session, const std::string& query);

}  // namespace lakelet::engine
