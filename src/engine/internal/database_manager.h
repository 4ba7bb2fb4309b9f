#pragma once

// DuckDB's database_manager.hpp reaches its cast_helpers.hpp, which names a table in DuckDB's own
// copy of fmt but is given ours. Declaring the table lets it compile. Nothing here uses it.
// NOLINTBEGIN(readability-identifier-naming)
namespace duckdb_fmt::internal::data {
extern const char digits[];
}  // namespace duckdb_fmt::internal::data
// NOLINTEND(readability-identifier-naming)

#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/database_manager.hpp>
