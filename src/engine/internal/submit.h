#pragma once

#include "engine/internal/duckdb.h"
#include "engine/result.h"

namespace lakelet::engine {

using BoundParameters = duckdb::identifier_map_t<duckdb::BoundParameterData>;

// Binds and starts one parsed statement. Every statement of every session comes through here.
// A null one has nothing left to do.
Result Submit(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::SQLStatement> statement,
              BoundParameters& parameters);

}  // namespace lakelet::engine
