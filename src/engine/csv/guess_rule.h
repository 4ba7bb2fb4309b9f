#pragma once

#include "engine/internal/duckdb.h"

// A guessed type is checked by the scan that decodes the column. These find the plans whose answer
// rests on a guess that no scan would check, and contradict it, so that it is settled.
namespace lakelet::engine {

// Before optimizing: `DESCRIBE` and `typeof`, for example, use a type and never read the values.
// Also notes the columns that filters use.
void CheckGuessesUsedInBinding(duckdb::ClientContext& context, duckdb::LogicalOperator& plan);

// After: the optimizer drops a filter that no value of the type could pass, such as `n * 2 = 5`.
void CheckGuessesUsedInOptimizing(duckdb::ClientContext& context, duckdb::LogicalOperator& plan);

}  // namespace lakelet::engine
