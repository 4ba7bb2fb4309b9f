#pragma once

#include <string>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// DuckDB's message. Where its advice would mislead a user of Lakelet, ours stands in its place.
std::string WithWayOut(const duckdb::ErrorData& error);

}  // namespace lakelet::engine
