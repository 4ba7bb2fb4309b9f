#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "delta/row_set.h"
#include "delta/snapshot.h"
#include "engine/dialect/ast.h"

// Reads files of a Delta table with DuckDB's Parquet reader.
namespace lakelet::engine {

struct ScanSpec {
  // A column after the table's own. Without `constant` it is read from the files, or is null.
  struct Extra {
    delta::Field field;
    std::function<std::optional<Value>(size_t file)> constant;
  };

  // Rows of one file, in place of those that its deletion vector leaves.
  struct Rows {
    std::shared_ptr<const delta::RowSet> set;
    bool wanted = false;  // only these, or all but these
  };

  static ScanSpec Of(const delta::SnapshotPtr& snapshot);

  std::string root;
  std::shared_ptr<const delta::Definition> definition;
  std::shared_ptr<const delta::Files> files;
  std::vector<Extra> extras;
  bool row_numbers = false;               // adds kRowColumn, last
  std::function<Rows(size_t file)> rows;  // optional, and may give no set
  bool is_read = false;                   // whether it goes in the ReadSet
  duckdb::optional_ptr<duckdb::TableCatalogEntry> entry;
};

// The position of a row in its file.
inline constexpr const char* kRowColumn = "lakelet:row";

// For a table in a catalog.
duckdb::TableFunction BindScan(ClientContext& context, ScanSpec scan,
                               duckdb::unique_ptr<duckdb::FunctionData>& bind_data);

// For a query that the engine builds.
Relation ScanRelation(ScanSpec scan, const std::string& alias);

void RegisterScan(duckdb::ExtensionLoader& loader);

}  // namespace lakelet::engine
