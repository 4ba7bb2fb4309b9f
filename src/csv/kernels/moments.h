#pragma once

#include <cstdint>

#include "csv/column_type.h"
#include "csv/fields.h"

namespace lakelet::csv {

// Gives what `ParseAsInteger` does for the dates or timestamps whose parts all have their full
// width, as in `2024-05-06 07:08:09.5`, and which are joined and zoned as the first field is. The
// other rows are added to `doubts`. The fields have no quotes.
void DecodeMoments(const Fields& fields, const ColumnType& type, int64_t* values, RowList& doubts);

}  // namespace lakelet::csv
