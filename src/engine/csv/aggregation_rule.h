#pragma once

#include <duckdb/optimizer/optimizer.hpp>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Wherever `count`, `min`, `max`, `sum` and `avg` stand over filters and projections of a CSV scan,
// makes the scan compute partial results, and the aggregate merge them.
void AggregateInsideCsvScans(duckdb::Optimizer& optimizer,
                             duckdb::unique_ptr<duckdb::LogicalOperator>& plan);

}  // namespace lakelet::engine
