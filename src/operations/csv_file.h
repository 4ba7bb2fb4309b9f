#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/session.h"
#include "operations/csv_options.h"
#include "parquet/schema.h"

// CSV files, by way of the engine's scanner.
namespace lakelet::operations {

struct CsvLayout {
  std::string separator;
  std::string quote;
  std::string escape;
  std::string line_end;  // spelled out, as in \r\n
  int64_t skipped_lines = 0;
  bool has_header = false;
  std::string sheet;  // of a workbook, in which the first four mean nothing
  std::string call;   // the query that reads the file with nothing left to detect
};

struct CsvDescription {
  CsvLayout layout;
  parquet::Schema schema;          // fields alone, with the types that Parquet would give them
  std::vector<std::string> notes;  // why it is read so
};

// Reads the whole file, so the types hold for every row.
CsvDescription DescribeCsv(engine::Session& session, const std::string& path,
                           const CsvOptions& options);

// A call of the table function `reader` on this one file.
std::string ReadCall(std::string_view reader, const std::string& path,
                     const CsvOptions& options = {});

}  // namespace lakelet::operations
