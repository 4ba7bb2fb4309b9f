#pragma once

#include <string>

#include "catalog/catalog.h"
#include "delta/snapshot.h"
#include "engine/database.h"

// What a host can learn of a database's tables without running SQL. Callable from any thread.
namespace lakelet::engine {

// The catalog that the database's sessions use. It lasts as long as the database.
catalog::Catalog& NamesOf(const Database& database);

// The newest version of the table at a path, or null if there is none.
delta::SnapshotPtr FindTable(const Database& database, const std::string& location);

}  // namespace lakelet::engine
