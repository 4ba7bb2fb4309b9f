#include "engine/tables.h"

#include "engine/delta/lakehouse.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {

catalog::Catalog& NamesOf(const Database& database) {
  return Lakehouse::Of(*database.Internals().duckdb->instance).Names();
}

delta::SnapshotPtr FindTable(const Database& database, const std::string& location) {
  return Translated(
      [&] { return Lakehouse::Of(*database.Internals().duckdb->instance).Open(location)->Find(); });
}

}  // namespace lakelet::engine
