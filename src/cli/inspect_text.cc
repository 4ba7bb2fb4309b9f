#include "cli/inspect_text.h"

#include <fmt/ranges.h>

#include "render/escape.h"
#include "render/quantity.h"
#include "render/rows.h"
#include "render/table.h"
#include "render/unicode.h"
#include "render/write.h"

namespace lakelet::cli {
namespace {

using operations::ColumnSummary;
using operations::Inspection;
using render::Quantity;

constexpr size_t kFilesNamed = 5;
constexpr size_t kBoundWidth = 40;
constexpr size_t kMetadataWidth = 200;

template <class... Args>
void AddLine(std::string& text, fmt::format_string<Args...> format, Args&&... args) {
  text += render::PrintableLine(fmt::format(format, std::forward<Args>(args)...)) + '\n';
}

void AddFields(std::string& text, const parquet::Schema& schema) {
  for (const parquet::Field& field : schema.fields) {
    AddLine(text, "  {} {}{}{}", field.name, ArrowTypeName(field),
            field.nullable ? "" : " not null",
            HasArrowMeaning(field) ? fmt::format(" (stored as {})", StoredTypeName(field)) : "");
  }
}

void AddLayout(std::string& text, const operations::CsvLayout& layout) {
  if (layout.sheet.empty()) {
    AddLine(text, "separator: {}", layout.separator.empty() ? "none" : layout.separator);
    AddLine(text, "quote: {}", layout.quote.empty() ? "none" : layout.quote);
    if (!layout.escape.empty() && layout.escape != layout.quote) {
      AddLine(text, "escape: {}", layout.escape);
    }
    AddLine(text, "line end: {}", layout.line_end);
  } else {
    AddLine(text, "sheet: {}", layout.sheet);
  }
  AddLine(text, "header: {}", layout.has_header ? "yes" : "no");
  if (layout.skipped_lines > 0) AddLine(text, "lines skipped: {}", layout.skipped_lines);
}

// A bound that is not itself a value is marked with the side on which the values lie.
std::string BoundText(const std::optional<parquet::Bound>& bound, const parquet::Type& type,
                      const char* mark) {
  if (!bound) return "unknown";
  const std::string value =
      render::Shorten(render::PrintableLine(FormatValue(bound->value, type)), kBoundWidth);
  return bound->is_exact ? value : fmt::format("{} {} (inexact)", mark, value);
}

void AddColumns(std::string& text, const std::vector<ColumnSummary>& columns) {
  render::Rows rows({{"column"},
                     {"stored as"},
                     {"size", "", true},
                     {"uncompressed", "", true},
                     {"codec"},
                     {"encodings"},
                     {"nulls", "", true},
                     {"min"},
                     {"max"}});
  for (const ColumnSummary& summary : columns) {
    const parquet::Column& column = *summary.column;
    rows.Add({column.path, std::string(PhysicalName(column.physical)),
              render::ByteSize(summary.compressed_bytes),
              render::ByteSize(summary.uncompressed_bytes),
              fmt::to_string(fmt::join(summary.codecs, ", ")),
              fmt::to_string(fmt::join(parquet::EncodingNames(summary.encodings), ", ")),
              summary.nulls ? std::to_string(*summary.nulls) : "unknown",
              BoundText(summary.min, column.type, "≥"), BoundText(summary.max, column.type, "≤")});
  }
  text += DrawTable(rows, render::kUnlimited, render::kUnlimited);
}

void AddGroup(std::string& text, const operations::SchemaGroup& group, size_t number) {
  uint64_t rows = 0;
  for (const Inspection* file : group.files) rows += file->rows;
  AddLine(text, "schema {}: {}, {}", number, Quantity(group.files.size(), "file"),
          Quantity(rows, "row"));
  if (number == 1) AddFields(text, *group.files[0]->schema);
  for (const std::string& difference : group.differences) AddLine(text, "  {}", difference);
  for (size_t index = 0; index < std::min(group.files.size(), kFilesNamed); ++index) {
    AddLine(text, "  {} {}", index == 0 ? "in" : "  ", group.files[index]->path);
  }
  if (group.files.size() > kFilesNamed) {
    AddLine(text, "     and {} more", render::GroupDigits(group.files.size() - kFilesNamed));
  }
  text += '\n';
}

}  // namespace

std::string DescribeFile(const Inspection& file, const operations::InspectOptions& options) {
  std::string text;
  AddLine(text, "{}", file.path);
  AddFields(text, *file.schema);
  AddLine(text, "rows: {}", file.rows);
  if (!file.csv) AddLine(text, "row groups: {}", file.row_groups);
  AddLine(text, "columns: {}", file.LeafColumns());
  if (file.csv) AddLayout(text, *file.csv);
  for (const std::string& note : file.notes) AddLine(text, "note: {}", note);
  if (file.csv) {
    AddLine(text, "to pin it: {}", file.csv->call);
    return text;
  }

  if (options.metadata) AddLine(text, "writer: {}", file.writer.empty() ? "unknown" : file.writer);
  if (!file.metadata.empty()) AddLine(text, "metadata:");
  for (const auto& [key, value] : file.metadata) {
    AddLine(text, "  {}: {}", key,
            render::Shorten(render::PrintableLine(value.value_or("(no value)")), kMetadataWidth));
  }
  if (options.columns) AddColumns(text, file.columns);
  for (size_t index = 0; index < file.groups.size(); ++index) {
    AddLine(text, "row group {}: {}", index, Quantity(file.groups[index].rows, "row"));
    AddColumns(text, file.groups[index].columns);
  }
  return text;
}

std::string DescribeFiles(std::span<const Inspection> files) {
  std::string text;
  const std::vector<operations::SchemaGroup> groups = GroupBySchema(files);
  for (size_t index = 0; index < groups.size(); ++index) AddGroup(text, groups[index], index + 1);

  uint64_t rows = 0;
  uint64_t row_groups = 0;
  uint64_t bytes = 0;
  size_t broken = 0;
  for (const Inspection& file : files) {
    rows += file.rows;
    row_groups += file.row_groups;
    bytes += file.bytes;
    if (!file.error.empty()) ++broken;
    // Why each CSV file is read as it is would drown the rest.
    for (const std::string& note : std::span(file.notes).first(file.csv ? 1 : file.notes.size())) {
      AddLine(text, "note: {}: {}", file.path, note);
    }
  }
  AddLine(text, "files: {}", files.size() - broken);
  if (broken > 0) AddLine(text, "not read: {}", broken);
  AddLine(text, "rows: {}", rows);
  AddLine(text, "row groups: {}", row_groups);
  AddLine(text, "size: {}", render::ByteSize(bytes));
  return text;
}

}  // namespace lakelet::cli
