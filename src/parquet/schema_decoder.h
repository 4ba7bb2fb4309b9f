#pragma once

#include <string_view>

#include "parquet/schema.h"

namespace lakelet::parquet {

// Builds the tree of fields from the footer's encoded list of schema elements. Every old layout of
// lists and maps comes out as the list or map that it stands for. `path` is for error messages.
Schema DecodeSchema(std::string_view encoded, std::string_view path);

// The bytes of each value of a leaf column of fixed-length arrays, in a schema that has decoded.
size_t FixedLength(std::string_view encoded, size_t column);

}  // namespace lakelet::parquet
