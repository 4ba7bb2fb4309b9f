#include "engine/delta/table_paths.h"

#include <filesystem>

#include "engine/delta/lakehouse.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

Relation TableAt(const std::string& path) {
  auto table = make_uniq<duckdb::BaseTableRef>();
  table->SetQualifiedName(NameOf({kPathCatalog, path}));
  return Subquery(Select({}, std::move(table)), "");
}

// DuckDB asks once it has found no table of the name, and no reader for its extension.
Relation ReadFolder(ClientContext& context, duckdb::ReplacementScanInput& input,
                    duckdb::optional_ptr<duckdb::ReplacementScanData> /*data*/) {
  const std::string path = duckdb::ReplacementScan::GetFullPath(input);
  if (SessionState::Of(context).SqlDialect() == Dialect::kDatabricks ||
      !context.db->config.CanAccessFile(path, duckdb::FileType::FILE_TYPE_DIR)) {
    return nullptr;
  }
  if (Lakehouse::Of(context).HasLog(path)) return TableAt(path);
  std::error_code absent;
  if (!std::filesystem::is_directory(path, absent)) return nullptr;
  throw Error(ErrorKind::kNotFound,
              "There is no table named '{}', and the folder of that name is not a Delta table. To "
              "read the files in it, write '{}' or the like",
              path, (std::filesystem::path(path) / "*.parquet").string());
}

Relation DeltaScan(ClientContext& /*context*/, duckdb::TableFunctionBindInput& input) {
  if (input.inputs[0].IsNull()) throw Error(ErrorKind::kQuery, "A table's path cannot be NULL");
  return TableAt(input.inputs[0].ToString());
}

}  // namespace

void RegisterTablePaths(duckdb::DatabaseInstance& database) {
  database.config.replacement_scans.emplace_back(kGuarded<ReadFolder>);
  duckdb::TableFunction scan("delta_scan", {LogicalType::VARCHAR}, nullptr);
  scan.bind_replace = kGuarded<DeltaScan>;
  duckdb::ExtensionLoader(database, "lakelet").RegisterFunction(std::move(scan));
}

}  // namespace lakelet::engine
