#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "delta/table.h"
#include "engine/dialect/ast.h"

// VACUUM, FSCK and the reports on a table's files.
namespace lakelet::engine {

// A row for each partition, with its values of the partition columns.
Rows PartitionRows(const delta::Definition& table, const std::vector<delta::Files>& partitions);

// The rows of delta_files and of delta_doctor.
Rows FileRowsOf(ClientContext& context, delta::Table& table);
Rows HealthRowOf(ClientContext& context, delta::Table& table);

// Throws Conflict if a statement failed with `error` because a file of the version that it read at
// `location` has since been removed and vacuumed, so that it is run again.
void ThrowIfVacuumedMeanwhile(ClientContext& context, const std::string& location,
                              const Error& error);

// By its footer. Throws if that is damaged.
int64_t RowsInFile(const std::string& path);

// The name of a file can hold bytes that text cannot, which are then spelled out.
Value PathValue(const std::string& path);

}  // namespace lakelet::engine
