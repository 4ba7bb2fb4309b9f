#pragma once

#include <initializer_list>
#include <string>

#include "catalog/sqlite.h"

namespace lakelet::catalog {

// Readies a file of a server's own, which no other process may open. `tables` are created if it
// is new. Whatever SQLite's `synchronous` is, a commit survives the end of the process.
void PreparePrivateFile(Sqlite& sqlite, const std::string& path, const char* synchronous,
                        std::initializer_list<const char*> tables);

}  // namespace lakelet::catalog
