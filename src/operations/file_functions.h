#pragma once

#include "engine/database.h"

namespace lakelet::operations {

// Adds the table functions `lakelet_inspect` and `lakelet_check`.
void AddFileFunctions(const engine::Database& database);

}  // namespace lakelet::operations
