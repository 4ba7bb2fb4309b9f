#pragma once

#include "delta/schema.h"
#include "engine/delta/query.h"
#include "parquet/footer.h"

namespace lakelet::engine {

// The columns of a Parquet file as a table's. Spark's INT96 is an instant, which DuckDB would read
// as a time with no zone.
delta::Type SchemaOfFile(const Queries& queries, const parquet::Footer& footer);

}  // namespace lakelet::engine
