#pragma once

#include <string>
#include <vector>

#include "engine/delta/scan.h"

// Keeps the id and the version of a row that moves to another file. Each function gives or adds
// nothing unless the table tracks rows.
namespace lakelet::engine {

// The hidden columns that hold them.
std::vector<delta::Field> RowTrackingFields(const delta::Definition& table);

// Adds the columns that RowTrackingValues needs, besides kRowColumn.
void AddRowTracking(ScanSpec& scan);

// The values for those hidden columns, from such a scan under `alias`, which may be empty.
Exprs RowTrackingValues(const delta::Definition& table, const std::string& alias);

}  // namespace lakelet::engine
