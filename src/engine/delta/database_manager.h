#pragma once

// DuckDB's header reaches into its private copy of fmt, in functions that we never call, but finds
// ours. Declaring the one name that it uses lets it compile.
namespace duckdb_fmt::internal {
struct data {                  // NOLINT(readability-identifier-naming)
  static const char digits[];  // NOLINT(*-avoid-c-arrays,readability-identifier-naming)
};
}  // namespace duckdb_fmt::internal

#include <duckdb/main/database_manager.hpp>
