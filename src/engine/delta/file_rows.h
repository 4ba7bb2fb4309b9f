#pragma once

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/parallel/thread_context.hpp>
#include <memory>

#include "engine/delta/query.h"
#include "engine/delta/scan.h"

// Reads data files in order on the caller's own thread, which a query cannot do. Use it inside a
// transaction.
namespace lakelet::engine {

// The columns to read, which any number of readers share.
class Projection {
 public:
  Projection(ClientContext& context, const delta::Snapshot& table);

  // By logical names.
  void Add(const delta::ColumnPath& column);

  // Adds the id and the version of each row, if the table tracks them.
  void AddRowTracking();

  const duckdb::vector<LogicalType>& Types() const { return types_; }

 private:
  friend class FileRows;

  // Returns the place among those read of the scan's column at `position`.
  size_t Read(size_t position, NamedType column);
  void Compute(duckdb::unique_ptr<duckdb::Expression> value);

  ClientContext& context_;
  const delta::Snapshot& table_;
  duckdb::vector<duckdb::column_t> positions_;
  Columns read_;
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> values_;
  duckdb::vector<LogicalType> types_;
};

// The live rows of some files. For one thread at a time.
class FileRows {
 public:
  FileRows(const Projection& projection, delta::Files files);

  // Null after the last row. The rows are good until the next call.
  DataChunk* Next();

 private:
  ClientContext& context_;
  duckdb::ThreadContext thread_;
  duckdb::ExecutionContext execution_;
  duckdb::TableFunction function_;
  duckdb::unique_ptr<duckdb::FunctionData> bound_;
  duckdb::unique_ptr<duckdb::GlobalTableFunctionState> global_;
  duckdb::unique_ptr<duckdb::LocalTableFunctionState> local_;
  duckdb::ExpressionExecutor executor_;
  DataChunk read_;
  DataChunk rows_;
  bool finished_ = false;
};

}  // namespace lakelet::engine
