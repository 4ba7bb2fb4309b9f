#pragma once

#include <vector>

#include "engine/csv/relation.h"

namespace lakelet::engine {

// The columns that folders named `key=value` give, if the options allow it and all paths agree.
std::vector<CsvColumn> HiveColumns(duckdb::ClientContext& context,
                                   const std::vector<csv::Source>& sources,
                                   const CsvReadOptions& options);

CsvColumn FilenameColumn(const std::vector<csv::Source>& sources, std::string name);

}  // namespace lakelet::engine
