#pragma once

#include <string_view>
#include <vector>

#include "parquet/schema.h"

namespace lakelet::parquet {

// Builds the tree of fields from the footer's encoded list of schema elements. Every old layout of
// lists and maps comes out as the list or map that it stands for. `path` is for error messages.
Schema DecodeSchema(std::string_view encoded, std::string_view path);

// For each leaf column of a schema that has decoded, the length that it gives fixed-length arrays.
std::vector<size_t> FixedLengths(std::string_view encoded);

}  // namespace lakelet::parquet
