#pragma once

#include "csv/head.h"

namespace lakelet::csv {

// How many of the lines stand above the table: a title, details of an export, empty rows. They are
// unlike its rows, and count only if a header, or else a gap, clearly follows.
size_t CountTitleLines(const Head& head);

}  // namespace lakelet::csv
