#pragma once

#include <memory>
#include <string>

#include "engine/delta/query.h"

// Writes Parquet with DuckDB's encoder, a row group at a time.
namespace lakelet::engine {

using RowGroup = duckdb::unique_ptr<duckdb::ColumnDataCollection>;

// The columns and options that any number of files share. Make it inside a query.
class ParquetFormat {
 public:
  struct Options {
    std::string codec = "snappy";
    Value field_ids;  // as COPY takes them, or null
  };

  ParquetFormat(ClientContext& context, const Columns& columns, const Options& options);

  // Its rows count against the memory limit, and spill.
  RowGroup NewRowGroup() const;
  static bool IsFull(const duckdb::ColumnDataCollection& rows);

 private:
  friend class ParquetFile;

  ClientContext& context_;
  duckdb::vector<LogicalType> types_;
  duckdb::CopyFunction function_;
  duckdb::unique_ptr<duckdb::FunctionData> bound_;
};

class ParquetFile {
 public:
  ParquetFile(const ParquetFormat& format, const std::string& path);
  ParquetFile(const ParquetFile&) = delete;
  ParquetFile& operator=(const ParquetFile&) = delete;
  ~ParquetFile();

  // Each is callable from many threads at once.
  void Write(RowGroup rows);
  uint64_t Size() const;

  const duckdb::CopyFunctionFileStatistics& Close();

 private:
  const ParquetFormat& format_;
  duckdb::CopyFunctionFileStatistics statistics_;
  duckdb::unique_ptr<duckdb::GlobalFunctionData> state_;
};

}  // namespace lakelet::engine
