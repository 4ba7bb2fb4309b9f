#pragma once

#include <cstddef>

#include "engine/result.h"

namespace lakelet::engine {

// Adds a column of one of a result's batches as Databricks' Statement Execution API has it: as
// plain text, except that a timestamp is in ISO 8601, bytes are in base64, and a nested value is
// JSON whose leaves are such texts.
void AddApiText(const Result& result, const render::Batch& batch, size_t column,
                render::TextColumn& out);

}  // namespace lakelet::engine
