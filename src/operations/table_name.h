#pragma once

#include <string>
#include <vector>

namespace lakelet::operations {

// SQL for a table that a user gave as a name or a path. It is a path if it has a slash, is `.` or
// `..`, or names a folder that holds a Delta log.
std::string TableSql(const std::string& table);

// The same as the parts of a name, which for a path are `delta` and the path.
std::vector<std::string> TableParts(const std::string& table);

}  // namespace lakelet::operations
