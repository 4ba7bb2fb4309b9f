#pragma once

#include "engine/datum.h"
#include "engine/internal/duckdb.h"
#include "engine/session.h"

// What DuckDB has behind the engine's public classes.
namespace lakelet::engine {

duckdb::ClientContext& ContextOf(const Session::Impl& session);

// Of a result that returns rows.
duckdb::ClientContext& ContextOf(const Result::Impl& result);
const duckdb::vector<duckdb::LogicalType>& TypesOf(const Result::Impl& result);

// Of a batch that a Result gave.
duckdb::DataChunk& ChunkOf(const render::Batch& batch);

// A list takes the narrowest type that holds all its items, and throws if there is none.
duckdb::Value ValueOf(const Datum& datum);

}  // namespace lakelet::engine
