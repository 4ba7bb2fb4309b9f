#pragma once

#include <memory>
#include <vector>

#include "csv/scan.h"
#include "engine/csv/relation.h"
#include "engine/internal/duckdb.h"

// What the scan that gives rows and the one that gives partial aggregates have in common.
namespace lakelet::engine {

struct CsvScanData : duckdb::TableFunctionData {
  // Null unless `op` scans CSV files for their rows.
  static CsvScanData* Of(duckdb::LogicalOperator& op);

  explicit CsvScanData(std::shared_ptr<const CsvRelation> bound);

  duckdb::unique_ptr<duckdb::FunctionData> Copy() const override;
  bool Equals(const duckdb::FunctionData& other) const override;
  bool SupportStatementCache() const override { return false; }

  // The relation's column for one of a scan's column ids. Nothing for the id that asks for no
  // column.
  std::optional<size_t> ColumnOf(duckdb::column_t id) const;

  std::shared_ptr<const CsvRelation> relation;
  std::vector<size_t> sources;  // those that filters on their paths leave
};

struct CsvScanState : duckdb::GlobalTableFunctionState {
  CsvScanState(duckdb::ClientContext& context, const CsvScanData& data);

  duckdb::idx_t MaxThreads() const override { return max_threads; }

  csv::Scan scan;
  duckdb::idx_t max_threads;
};

// A table function with the state, progress and description of a CSV scan.
duckdb::TableFunction NewCsvScanFunction(const char* name, duckdb::table_function_t next,
                                         duckdb::table_function_init_local_t start_thread);

}  // namespace lakelet::engine
