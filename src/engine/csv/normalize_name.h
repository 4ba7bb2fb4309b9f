#pragma once

#include <string>

namespace lakelet::engine {

// A column's name as DuckDB's `normalize_names` gives it, so that it needs no quotes: `Net Price
// (€)` becomes `net_price`.
std::string NormalizeName(const std::string& name);

}  // namespace lakelet::engine
