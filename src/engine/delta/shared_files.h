#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/delta/lakehouse.h"

// A shallow clone uses its source's files, which must outlast both VACUUM and DROP.
namespace lakelet::engine {

// The paths that could be in `roots`, of those that the home's other tables and clones use. Throws
// if one of them is too damaged to tell.
std::vector<std::string> FilesOfOtherTables(Lakehouse& lakehouse,
                                            const std::set<std::string>& roots);

// Takes out of `dropped` the managed tables whose files another table uses.
void SpareSourcesOfClones(Lakehouse& lakehouse, std::vector<catalog::Entry>& dropped);

}  // namespace lakelet::engine
