#pragma once

#include "engine/internal/duckdb.h"
#include "parquet/column_chunk.h"

namespace lakelet::engine {

// Whether a chunk's statistics prove that none of its rows passes a filter.
bool RulesOut(duckdb::ClientContext& context, const duckdb::TableFilter& filter,
              const duckdb::LogicalType& type, const parquet::ColumnChunk& chunk);

}  // namespace lakelet::engine
