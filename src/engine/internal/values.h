#pragma once

#include "engine/datum.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// A value that a Datum has no form for, such as an infinite date, comes as text.
Datum DatumOf(const duckdb::Value& value);

}  // namespace lakelet::engine
