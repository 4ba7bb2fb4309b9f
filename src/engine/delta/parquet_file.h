#pragma once

#include <memory>
#include <string>
#include <vector>

#include "delta/statistics.h"
#include "engine/parquet/row_group_encoder.h"

// Writes the Parquet files of Delta tables, a row group at a time.
namespace lakelet::engine {

// Rows that wait to be encoded. They count against the memory limit, and spill.
using RowGroup = duckdb::unique_ptr<duckdb::ColumnDataCollection>;

// The columns and the codec that any number of files share. Callable from any thread.
class ParquetFormat {
 public:
  // Fields are stored under their physical names. `codec` is as a table property names it.
  ParquetFormat(ClientContext& context, storage::Storage& storage,
                const std::vector<delta::Field>& fields, std::string_view codec);

  RowGroup NewRowGroup() const;
  static bool IsFull(const duckdb::ColumnDataCollection& rows);
  EncodedRowGroup Encode(RowGroup rows) const { return encoders_.Encode(std::move(rows)); }

  // For rows that need not wait. It must not outlive the format.
  RowGroupEncoder NewEncoder() const { return {layout_, codec_}; }

 private:
  friend class ParquetFile;

  ClientContext& context_;
  storage::Storage& storage_;
  duckdb::vector<LogicalType> types_;
  parquet::Layout layout_;
  parquet::Codec codec_;
  mutable EncoderPool encoders_;
};

// Append and Size are callable from many threads at once.
class ParquetFile : public parquet::Writer {
 public:
  ParquetFile(const ParquetFormat& format, const std::string& path);

  // Once nothing more is appended.
  delta::FileStats StatsOf(const std::vector<delta::Leaf>& leaves) const;

 private:
  const ParquetFormat& format_;
};

}  // namespace lakelet::engine
