#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "operations/csv_file.h"
#include "operations/file_host.h"
#include "parquet/footer.h"

namespace lakelet::operations {

// What to report besides the schema and the counts.
struct InspectOptions {
  bool row_groups = false;  // each row group, with each of its columns
  bool columns = false;     // each column over the whole file
  bool metadata = false;    // the writer's keys and values
};

// A column of one row group, or of them all. What the footer does not tell is absent.
struct ColumnSummary {
  const parquet::Column* column = nullptr;  // in the inspection's schema
  int64_t compressed_bytes = 0;
  int64_t uncompressed_bytes = 0;
  std::vector<std::string> codecs;
  uint32_t encodings = 0;
  std::optional<int64_t> nulls;
  std::optional<int64_t> nans;
  std::optional<parquet::Bound> min;
  std::optional<parquet::Bound> max;
};

struct RowGroupSummary {
  int64_t rows = 0;
  std::vector<ColumnSummary> columns;
};

struct Inspection {
  std::string path;
  std::string error;  // if set, nothing below is
  std::shared_ptr<const parquet::Schema> schema;
  uint64_t bytes = 0;
  int64_t rows = 0;
  size_t row_groups = 0;
  std::string writer;
  std::vector<std::string> notes;
  std::optional<CsvLayout> csv;  // for a CSV file, all of which was read

  std::vector<RowGroupSummary> groups;
  std::vector<ColumnSummary> columns;
  std::vector<std::pair<std::string, std::optional<std::string>>> metadata;

  size_t LeafColumns() const { return csv ? schema->fields.size() : schema->columns.size(); }
};

// Describes each file that the names, folders and globs give: Parquet from its footer alone.
std::vector<Inspection> Inspect(std::span<const std::string> patterns,
                                const InspectOptions& options, const FileHost& host);

// Files whose columns have the same names and `MeantTypeName`s, in the same order.
struct SchemaGroup {
  std::vector<const Inspection*> files;
  std::vector<std::string> differences;  // from the first group, such as "adds tax double"
};

// The largest group comes first. Files with an error are left out.
std::vector<SchemaGroup> GroupBySchema(std::span<const Inspection> files);

}  // namespace lakelet::operations
