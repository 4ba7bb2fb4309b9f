#pragma once

#include <memory>

#include "engine/internal/duckdb.h"
#include "engine/result.h"

namespace lakelet::engine {

// For a statement that Lakelet ran itself, and that gave no rows.
Result FinishedResult(std::optional<uint64_t> changed_rows);

// Each of these takes a statement that was submitted without error.

// Makes the rows as they are read.
Result StreamedResult(duckdb::ClientContext& context,
                      duckdb::unique_ptr<duckdb::QueryResult> query);

// Runs the statement to its end first, and throws if it fails. Rows that were submitted in the
// buffer-managed format count against the memory limit, and spill.
Result HeldResult(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::QueryResult> query);

}  // namespace lakelet::engine
