#pragma once

#include <duckdb/common/multi_file/base_file_reader.hpp>
#include <duckdb/execution/adaptive_filter.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/files/checked_reads.h"
#include "engine/parquet/column_scan.h"

namespace lakelet::engine {

// One thread's way through the row groups of a Parquet file.
class GroupScan {
 public:
  // `reader` has the wanted columns, the filters and the deleted rows. A column of its after the
  // file's own is the row numbers. `widths` are the file's StoredWidths.
  GroupScan(duckdb::ClientContext& context, const CheckedFile& file, std::span<const size_t> widths,
            const duckdb::BaseFileReader& reader);

  // `chunks` must last until the end of the row group.
  void Begin(std::span<const parquet::ColumnChunk> chunks, int64_t first_row, int64_t rows);

  // False at the end of the row group. `out` may be left empty before that.
  bool Next(duckdb::DataChunk& out);

 private:
  struct Output {
    duckdb::LogicalType type;
    duckdb::optional_ptr<const duckdb::TableFilter> filter;
    duckdb::unique_ptr<duckdb::TableFilterState> state;  // unless the scan has taken it
    size_t column = 0;
    std::unique_ptr<ColumnScan> scan;  // null for the row numbers
  };

  bool IsRuledOut() const;
  void Load(std::span<const size_t> places);
  size_t RowsInPages(std::span<const size_t> places, size_t most);
  Selection Select(size_t rows, duckdb::DataChunk& out);
  void NumberRows(const Selection& selection, duckdb::Vector& out) const;

  duckdb::ClientContext& context_;
  const CheckedFile& file_;
  const duckdb::BaseFileReader& reader_;
  std::vector<Output> outputs_;
  std::optional<duckdb::AdaptiveFilter> order_;

  // Places in `outputs_`.
  std::vector<size_t> filtered_;
  std::vector<size_t> loaded_;
  std::vector<size_t> put_off_;  // not read from the file until some row passes the filters

  std::span<const parquet::ColumnChunk> chunks_;
  int64_t first_row_ = 0;
  int64_t next_row_ = 0;
  int64_t end_row_ = 0;
};

}  // namespace lakelet::engine
