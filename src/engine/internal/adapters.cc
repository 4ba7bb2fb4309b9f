#include "engine/internal/adapters.h"

#include "engine/csv/register.h"
#include "engine/databricks/dialect.h"
#include "engine/delta/statements.h"
#include "engine/dialect/dialect.h"
#include "engine/files/checked_reads.h"
#include "engine/files/outputs.h"
#include "engine/parquet/safe_scan.h"

namespace lakelet::engine {

void RegisterAdapters(duckdb::DatabaseInstance& database, const DatabaseOptions& options) {
  // A line for each folder of adapters.
  RegisterCsv(database);
  MakeParquetScansSafe(database);
  RegisterChecksumSetting(database);
  RegisterOutputRule(database);
  RegisterDialects(database);
  RegisterDatabricks(database);
  RegisterDelta(database, options.home);
}

}  // namespace lakelet::engine
