#pragma once

#include <cstdint>
#include <string>

#include "engine/packed.h"
#include "engine/session.h"

// Many rows into a table by one statement.
namespace lakelet::engine {

// Creates or replaces one of DuckDB's own tables, named as in SQL, and returns how many rows it
// has. With `from`, the query is a SELECT whose FROM those rows replace. Each of their columns
// takes the narrowest type that holds its values, and one that has none is an error of the kind
// kUsage.
uint64_t StoreQuery(Session& session, const std::string& table, const std::string& query,
                    const PackedRows* from = nullptr);

// Drops such a table, if it exists.
void DropStored(Session& session, const std::string& table);

// Whether it is in the `duckdb` dialect, and as plain as `INSERT INTO t VALUES (?, ?)`.
bool InsertsParameters(Session& session, const std::string& sql);

// Runs such a statement for each row. The columns are named as the parameters are, or from "1".
// Unless a column has values of several types, that is one statement, and so one commit.
uint64_t InsertEach(Session& session, const std::string& sql, const PackedRows& parameters);

}  // namespace lakelet::engine
