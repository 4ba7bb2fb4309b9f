#pragma once

#include <atomic>
#include <map>
#include <string>

#include "catalog/routine.h"
#include "engine/internal/duckdb.h"
#include "spark/datum.h"

namespace lakelet::engine {

// What a session keeps for the `databricks` dialect. Names are in lower case.
struct DatabricksSession final : duckdb::ClientContextState {
  static DatabricksSession& Of(duckdb::ClientContext& context);

  struct Variable {
    duckdb::Value value;
    duckdb::Value default_value;
  };

  std::map<std::string, Variable> variables;
  std::map<std::string, catalog::Routine> functions;
  std::map<std::string, std::string> settings;

  // The zone as it was set, which DuckDB may lack or spell otherwise, and DuckDB's setting then.
  std::string zone;
  std::string duckdb_zone;

  // That of the last statement, for the threads that write its rows.
  std::atomic<const spark::Zone*> shown_zone = &spark::Zone::Utc();
};

// With the session's time zone.
spark::Environment EnvironmentOf(duckdb::ClientContext& context);

// DuckDB's database of time zones.
spark::ZoneRules ZoneRulesOf(duckdb::DatabaseInstance& database);

std::string DuckDbZone(duckdb::ClientContext& context);

}  // namespace lakelet::engine
