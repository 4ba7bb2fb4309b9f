#include "engine/internal/adapters.h"

#include "engine/csv/register.h"
#include "engine/parquet/safe_scan.h"

namespace lakelet::engine {

void RegisterAdapters([[maybe_unused]] duckdb::DatabaseInstance& database,
                      [[maybe_unused]] const DatabaseOptions& options) {
  // A line for each folder of adapters.
  RegisterCsv(database);
  MakeParquetScansSafe(database);
}

}  // namespace lakelet::engine
