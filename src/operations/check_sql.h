#pragma once

#include <string>

#include "contract/measure.h"

namespace lakelet::operations {

// A measure in SQL.
struct MeasureSql {
  std::string from;     // a row for each value: those of the file, or the items of its lists
  std::string count;    // an aggregate over `from`
  std::string example;  // a query of the values counted, as the column `example`; may be empty
};

// `rows` is a relation from check_scan.h. With `is_text` its columns have the types that the CSV
// scanner settles on, or are text where `NeedsRawText`, and are converted to the targets'.
MeasureSql ToSql(const contract::Measure& measure, const std::string& rows, bool is_text);

}  // namespace lakelet::operations
