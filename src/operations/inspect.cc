#include "operations/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace lakelet::operations {
namespace {

using parquet::Bound;
using parquet::ColumnChunk;

int64_t Sum(int64_t left, int64_t right) {
  return left + std::min(right, std::numeric_limits<int64_t>::max() - left);
}

void AddCount(std::optional<int64_t>& total, std::optional<int64_t> count) {
  total = total && count ? std::optional(Sum(*total, *count)) : std::nullopt;
}

template <class Order>
void Extend(std::optional<Bound>& total, const std::optional<Bound>& bound, Order is_beyond) {
  if (!total || !bound) return total.reset();
  if (is_beyond(bound->value, total->value)) total = bound;
  if (bound->value == total->value && bound->is_exact) total->is_exact = true;
}

// Adds up the chunks of one column.
class ColumnTotal {
 public:
  explicit ColumnTotal(const parquet::Column& column) : total_{.column = &column, .nulls = 0} {
    if (column.type.kind == parquet::Kind::kFloat) total_.nans = 0;
  }

  ColumnTotal& Add(const ColumnChunk& chunk) {
    total_.compressed_bytes = Sum(total_.compressed_bytes, chunk.compressed_bytes);
    total_.uncompressed_bytes = Sum(total_.uncompressed_bytes, chunk.uncompressed_bytes);
    total_.encodings |= chunk.encodings;
    std::string codec = parquet::CodecName(chunk.codec);
    if (std::ranges::count(total_.codecs, codec) == 0) total_.codecs.push_back(std::move(codec));
    if (chunk.values == 0) return *this;
    AddCount(total_.nulls, chunk.nulls);
    if (chunk.nulls == chunk.values) return *this;
    AddCount(total_.nans, chunk.nans);
    if (!std::exchange(has_values_, true)) {
      total_.min = chunk.min;
      total_.max = chunk.max;
    }
    Extend(total_.min, chunk.min, std::less());
    Extend(total_.max, chunk.max, std::greater());
    return *this;
  }

  const ColumnSummary& Summary() const { return total_; }

 private:
  ColumnSummary total_;
  bool has_values_ = false;
};

void SummarizeChunks(const parquet::Footer& footer, const InspectOptions& options,
                     Inspection& file) {
  const std::vector<parquet::Column>& columns = footer.schema->columns;
  std::vector<ColumnTotal> totals(columns.begin(), columns.end());
  for (const parquet::RowGroup& group : footer.row_groups) {
    const std::vector<ColumnChunk> chunks = footer.Chunks(group);
    if (options.row_groups) file.groups.push_back({.rows = group.rows});
    for (size_t index = 0; index < chunks.size(); ++index) {
      totals[index].Add(chunks[index]);
      if (!options.row_groups) continue;
      file.groups.back().columns.push_back(
          ColumnTotal(columns[index]).Add(chunks[index]).Summary());
    }
  }
  if (!options.columns) return;
  for (const ColumnTotal& total : totals) file.columns.push_back(total.Summary());
}

Inspection InspectParquet(const parquet::Footer& footer, const InspectOptions& options) {
  Inspection file{.schema = footer.schema,
                  .bytes = footer.version.size,
                  .rows = footer.rows,
                  .row_groups = footer.row_groups.size(),
                  .writer = parquet::TextOrEscapedBytes(footer.writer),
                  .notes = footer.Notes()};
  if (options.row_groups || options.columns) SummarizeChunks(footer, options, file);
  if (!options.metadata) return file;
  for (const auto& [key, value] : footer.metadata) {
    file.metadata.emplace_back(parquet::TextOrEscapedBytes(key), std::nullopt);
    if (value) file.metadata.back().second = parquet::TextOrEscapedBytes(*value);
  }
  return file;
}

Inspection InspectCsv(const std::string& path, FileWorker& worker) {
  const uint64_t bytes = worker.VersionOf(path).size;
  CsvDescription description = DescribeCsv(worker.Session(), path, worker.Csv());
  // Counting the values of each column checks that its text is UTF-8.
  const std::string count =
      "SELECT count(*), count(COLUMNS(*)) FROM " + ReadCall("read_csv", path, worker.Csv());
  std::vector<std::string>& notes = description.notes;
  notes.insert(notes.begin(),
               description.layout.sheet.empty()
                   ? "a CSV file has no footer, so its types and rows took a full read"
                   : "a workbook's types and rows took a full read");
  return {.schema = std::make_shared<parquet::Schema>(std::move(description.schema)),
          .bytes = bytes,
          .rows = std::stoll(worker.Session().Execute(count).ReadAll().at(0).at(0).value_or("0")),
          .notes = std::move(notes),
          .csv = std::move(description.layout)};
}

}  // namespace

std::vector<Inspection> Inspect(std::span<const std::string> patterns,
                                const InspectOptions& options, const FileHost& host) {
  std::vector<storage::FoundFile> found = FindDataFiles(patterns);
  std::vector<Inspection> files(found.size());
  std::vector<std::string> errors = ForEachFile(found, host, [&](size_t index, FileWorker& worker) {
    const std::string& path = found[index].path;
    if (IsJson(path)) {
      throw Error(ErrorKind::kUnsupported,
                  "'{0}' is JSON, and only Parquet, CSV and Excel files are inspected. In lakelet "
                  "sql, DESCRIBE '{0}' gives its columns",
                  path);
    }
    files[index] =
        IsCsv(path) ? InspectCsv(path, worker) : InspectParquet(worker.ReadFooter(path), options);
  });
  for (size_t index = 0; index < files.size(); ++index) {
    files[index].path = std::move(found[index].path);
    files[index].error = std::move(errors[index]);
  }
  return files;
}

}  // namespace lakelet::operations
