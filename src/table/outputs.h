#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "table/call.h"

// Writing files.
namespace lakelet::table {

// Lets `write` create a file out of sight, and then gives it the name `path` in one step. So a
// failure leaves the old file whole, and a table can be written over its own source.
void WriteInOneStep(const std::string& path, const std::function<void(const std::string&)>& write);

// Parquet would hold the widest integers as doubles, so they become decimals.
std::string ParquetQuery(const Relation& in);

// Whether the extension is that of a DuckDB or a SQLite file.
bool IsDatabaseFile(const std::string& path);

// Writes these tables as a new file of either kind.
void WriteDatabase(Call& call, const Names& tables, const std::string& path);

}  // namespace lakelet::table
