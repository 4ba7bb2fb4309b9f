#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/csv/column_reader.h"
#include "engine/csv/scan_state.h"

namespace lakelet::engine {

// One thread's rows of a scan, with the columns of `ids`.
class CsvRowReader : public duckdb::LocalTableFunctionState {
 public:
  CsvRowReader(duckdb::ClientContext& context, const CsvScanData& data, csv::Scan& scan,
               const std::vector<duckdb::column_t>& ids);

  // Leaves `out` empty only at the end.
  void Next(duckdb::DataChunk& out);

  uint64_t Order() const { return cursor_.Order(); }

 private:
  void DropRejectedRows(duckdb::DataChunk& out);

  csv::Cursor cursor_;
  std::deque<std::optional<CsvColumnReader>> readers_;  // for the output, and then for `unused_`
  duckdb::vector<duckdb::LogicalType> unused_types_;
  duckdb::DataChunk unused_;
};

}  // namespace lakelet::engine
