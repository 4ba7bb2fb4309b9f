#pragma once

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// table_changes, and the functions behind DESCRIBE HISTORY, DESCRIBE DETAIL and SHOW.
void RegisterTableFunctions(duckdb::ExtensionLoader& loader);

}  // namespace lakelet::engine
