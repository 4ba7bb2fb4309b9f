#pragma once

#include <memory>

#include "delta/definition.h"
#include "delta/table.h"

namespace lakelet::delta {

// For listing the columns of many tables. It need not replay the log, so it may miss damage to the
// rest of that. Null if there is no table.
std::shared_ptr<const Definition> LatestDefinition(Table& table);

}  // namespace lakelet::delta
