#pragma once

#include <string>

namespace lakelet::engine {

// Throws if SQL in the `duckdb` dialect nests past the limit. DuckDB checks that only after it has
// parsed the statement, which takes about 10 KB a level.
void CheckNesting(const std::string& sql);

}  // namespace lakelet::engine
