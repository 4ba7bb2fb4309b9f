#pragma once

#include <optional>
#include <string>

#include "engine/internal/duckdb.h"
#include "engine/internal/submit.h"

// Statements that change a Delta table or the catalog are not planned by DuckDB. Each is a few
// queries whose rows go to new files, and then one commit.
namespace lakelet::engine {

void RegisterDelta(duckdb::DatabaseInstance& database, const std::string& home);

// Call for every statement. Returns nothing if it ran the statement to its end, and sets
// `changed_rows` if it has such a count. Otherwise returns a statement for DuckDB to run: a copy
// of it, or a query for the rows that it gave.
duckdb::unique_ptr<duckdb::SQLStatement> RunOwnStatement(duckdb::ClientContext& context,
                                                         duckdb::SQLStatement& statement,
                                                         BoundParameters& parameters,
                                                         std::optional<uint64_t>& changed_rows);

}  // namespace lakelet::engine
