#pragma once

#include <string_view>

#include "parquet/schema.h"

namespace lakelet::parquet {

// The metadata key under which Arrow's writers keep the schema that the data had in memory.
inline constexpr std::string_view kArrowSchemaKey = "ARROW:schema";

// Fills in each field's `arrow` from that key's value, restoring what Arrow's own reader restores.
// A value that cannot be used changes no field, and leaves a note.
void ApplyArrowHints(std::string_view base64, Schema& schema);

}  // namespace lakelet::parquet
