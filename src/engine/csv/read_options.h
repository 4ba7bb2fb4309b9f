#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "csv/options.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// The options of `read_csv` and `COPY … FROM`, under the names that DuckDB gives them.
struct CsvReadOptions {
  using NamedTypes = std::vector<std::pair<std::string, duckdb::LogicalType>>;

  // Throws for an option that is unknown, is not supported, or has a wrong value.
  static CsvReadOptions Parse(duckdb::ClientContext& context,
                              const duckdb::named_argument_map_t& arguments);

  csv::Options csv;

  std::vector<duckdb::LogicalType> types_by_position;
  NamedTypes types_by_name;
  bool all_varchar = false;
  std::vector<std::string> never_null;  // text columns whose empty fields are empty text
  bool settle_first = false;

  std::string filename_column;  // empty for none
  std::optional<bool> hive_partitioning;
  NamedTypes hive_types;
  bool guess_hive_types = true;

  bool auto_detect = true;
};

}  // namespace lakelet::engine
