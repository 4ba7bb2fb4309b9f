#pragma once

#include <memory>
#include <string>
#include <vector>

#include "delta/inventory.h"
#include "engine/database.h"

namespace lakelet::engine {

// A table, for work on it that moves no rows. Neither member may outlive the database.
struct TableUpkeep {
  std::shared_ptr<delta::Table> table;
  delta::UpkeepHost host;
};

// `name` has the parts of a name as a new session means it, or `delta` and a path.
TableUpkeep OpenForUpkeep(const Database& database, const std::vector<std::string>& name);

}  // namespace lakelet::engine
