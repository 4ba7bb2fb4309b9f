#pragma once

#include <cstddef>
#include <string>

#include "render/row_source.h"

namespace lakelet::render {

// Reads `rows` to the end and draws them in a box. Rows past `max_rows` and columns past
// `max_width` are left out from the middle, and a last line says so.
std::string DrawTable(RowSource& rows, size_t max_rows, size_t max_width);

}  // namespace lakelet::render
