#pragma once

#include <memory>

#include "delta/log.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Reads and writes checkpoints with DuckDB's Parquet functions, on connections of its own, so it
// can be called while a session binds a statement.
std::unique_ptr<delta::CheckpointCodec> MakeCheckpointCodec(duckdb::DatabaseInstance& database);

}  // namespace lakelet::engine
