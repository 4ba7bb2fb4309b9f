#pragma once

#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <functional>

#include "engine/internal/duckdb.h"

// Lakelet's own reader for the usual Parquet column: outside any list or struct, plain or coded by
// a dictionary, and stored as the type that is wanted. DuckDB's takes as long to open a file as to
// read some thousands of rows. It still reads every file in which a query wants any other column.

namespace lakelet::engine {

class FlatFirstReader : public duckdb::MultiFileReader {
 public:
  // A table function's `init_global`, which leaves out DuckDB's reading ahead if the columns' types
  // are flat: handing a file from thread to thread costs more than this reader takes to open it.
  static duckdb::unique_ptr<duckdb::GlobalTableFunctionState> StartScan(
      duckdb::ClientContext& context, duckdb::TableFunctionInitInput& input);

 protected:
  // For CreateReader. Null if it is for DuckDB to read the file, or to refuse it.
  static duckdb::shared_ptr<duckdb::BaseFileReader> OpenFlat(duckdb::ClientContext& context,
                                                             const duckdb::OpenFileInfo& file);

  // Where a file stores a column of the scan. Null if the scan does not take that from the file.
  using StoredColumnOf = std::function<const duckdb::MultiFileColumnDefinition*(
      size_t column, duckdb::BaseFileReader& file)>;

  // For the start of InitializeReader. Puts DuckDB's reader in the place of one from OpenFlat,
  // unless that can read all that the scan wants. `spare` is DuckDB's, if it has one open.
  static void SettleReader(duckdb::ClientContext& context, duckdb::MultiFileReaderData& file,
                           const duckdb::MultiFileBindData& scan,
                           duckdb::MultiFileGlobalState& state, const StoredColumnOf& find_stored,
                           duckdb::shared_ptr<duckdb::BaseFileReader> spare = nullptr);
};

}  // namespace lakelet::engine
