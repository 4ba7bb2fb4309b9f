#pragma once

#include "engine/internal/duckdb.h"

// The session's options for Delta tables, which have Spark's names.

namespace lakelet::engine {

void RegisterDeltaSettings(duckdb::DatabaseInstance& database);

// Whether VACUUM refuses to retain less than its table does.
bool ChecksRetention(duckdb::ClientContext& context);

// Whether INSERT OVERWRITE replaces only the partitions that it has rows for.
bool OverwritesDynamically(duckdb::ClientContext& context);

}  // namespace lakelet::engine
