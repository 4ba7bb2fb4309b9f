#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The aggregates that spark/functions/statistics.cc finishes.
void RegisterMoments(duckdb::ExtensionLoader& loader);

}  // namespace lakelet::engine
