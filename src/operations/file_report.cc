#include "operations/file_report.h"

#include <fmt/ranges.h>

namespace lakelet::operations {
namespace {

using render::Cell;

constexpr std::string_view kColumnsType =
    "STRUCT(path VARCHAR, physical_type VARCHAR, compressed_bytes BIGINT, uncompressed_bytes "
    "BIGINT, "
    "codec VARCHAR, encodings VARCHAR[], nulls BIGINT, nans BIGINT, min VARCHAR, min_is_exact "
    "BOOLEAN, max VARCHAR, max_is_exact BOOLEAN)[]";

Cell Json(const std::string& json) {
  return {json, json};
}

Cell Object(std::initializer_list<std::pair<std::string_view, Cell>> members) {
  std::string json;
  for (const auto& [key, value] : members) {
    json += fmt::format("{}\"{}\": {}", json.empty() ? "{" : ", ", key, value.json);
  }
  return Json(json + '}');
}

template <class Items, class ToCell>
Cell Array(const Items& items, ToCell to_cell) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ", ") + to_cell(item).json;
  return Json('[' + json + ']');
}

Cell Text(const std::string& text) {
  return {text};
}

Cell UnlessEmpty(std::string_view text) {
  return text.empty() ? Cell() : Cell(std::string(text));
}

template <class T>
Cell IfKnown(const std::optional<T>& value) {
  return value ? Cell(*value) : Cell();
}

Cell FieldCell(const parquet::Field& field) {
  return Object({{"name", field.name},
                 {"type", ArrowTypeName(field)},
                 {"nullable", field.nullable},
                 {"stored_type", StoredTypeName(field)}});
}

Cell ColumnCell(const ColumnSummary& summary) {
  const parquet::Column& column = *summary.column;
  const auto value = [&](const std::optional<parquet::Bound>& bound) {
    return bound ? Cell(FormatValue(bound->value, column.type)) : Cell();
  };
  const auto is_exact = [](const std::optional<parquet::Bound>& bound) {
    return bound ? Cell(bound->is_exact) : Cell();
  };
  return Object({{"path", column.path},
                 {"physical_type", std::string(PhysicalName(column.physical))},
                 {"compressed_bytes", summary.compressed_bytes},
                 {"uncompressed_bytes", summary.uncompressed_bytes},
                 {"codec", UnlessEmpty(fmt::to_string(fmt::join(summary.codecs, ", ")))},
                 {"encodings", Array(parquet::EncodingNames(summary.encodings), Text)},
                 {"nulls", IfKnown(summary.nulls)},
                 {"nans", IfKnown(summary.nans)},
                 {"min", value(summary.min)},
                 {"min_is_exact", is_exact(summary.min)},
                 {"max", value(summary.max)},
                 {"max_is_exact", is_exact(summary.max)}});
}

Cell GroupCell(const RowGroupSummary& group) {
  return Object({{"rows", group.rows}, {"columns", Array(group.columns, ColumnCell)}});
}

Cell MetadataCell(const std::pair<std::string, std::optional<std::string>>& entry) {
  return Object({{"key", entry.first}, {"value", IfKnown(entry.second)}});
}

Cell LayoutCell(const CsvLayout& layout) {
  return Object({{"separator", layout.separator},
                 {"quote", layout.quote},
                 {"escape", layout.escape},
                 {"line_end", layout.line_end},
                 {"skipped_lines", layout.skipped_lines},
                 {"has_header", layout.has_header},
                 {"sheet", UnlessEmpty(layout.sheet)},
                 {"query", layout.call}});
}

Cell FindingCell(const contract::Finding& finding) {
  return Object({{"column", UnlessEmpty(finding.column)},
                 {"rule", finding.rule},
                 {"outcome", UnlessEmpty(OutcomeName(finding.outcome))},
                 {"evidence", UnlessEmpty(EvidenceName(finding.evidence))},
                 {"expected", UnlessEmpty(finding.expected)},
                 {"found", finding.found}});
}

}  // namespace

std::vector<render::Column> InspectReport::Columns() const {
  std::vector<render::Column> columns{
      {"path", "VARCHAR"},
      {"error", "VARCHAR"},
      {"rows", "BIGINT", true},
      {"row_groups", "BIGINT", true},
      {"columns", "BIGINT", true},
      {"bytes", "BIGINT", true},
      {"fields", "STRUCT(name VARCHAR, type VARCHAR, nullable BOOLEAN, stored_type VARCHAR)[]"},
      {"writer", "VARCHAR"},
      {"notes", "VARCHAR[]"},
      {"csv",
       "STRUCT(separator VARCHAR, quote VARCHAR, escape VARCHAR, line_end VARCHAR, "
       "skipped_lines BIGINT, has_header BOOLEAN, sheet VARCHAR, query VARCHAR)"}};
  if (options_.columns) columns.push_back({"column_details", std::string(kColumnsType)});
  if (options_.row_groups) {
    columns.push_back({"row_group_details",
                       fmt::format(R"(STRUCT("rows" BIGINT, "columns" {})[])", kColumnsType)});
  }
  if (options_.metadata) columns.push_back({"metadata", "STRUCT(key VARCHAR, value VARCHAR)[]"});
  return columns;
}

ReportRow InspectReport::Row(const Inspection& file) {
  if (!file.error.empty()) {
    ReportRow row{file.path, file.error};
    row.resize(Columns().size());
    return row;
  }
  if (file.schema != last_schema_ && (!last_schema_ || *file.schema != *last_schema_)) {
    last_schema_ = file.schema;
    last_fields_ = Array(file.schema->fields, FieldCell);
  }
  ReportRow row;
  row.reserve(16);
  row.emplace_back(file.path);
  row.emplace_back();
  row.emplace_back(file.rows);
  row.push_back(file.csv ? Cell() : Cell(file.row_groups));
  row.emplace_back(file.LeafColumns());
  row.emplace_back(file.bytes);
  row.push_back(last_fields_);
  row.push_back(UnlessEmpty(file.writer));
  row.push_back(Array(file.notes, Text));
  row.push_back(file.csv ? LayoutCell(*file.csv) : Cell());
  if (options_.columns) row.push_back(Array(file.columns, ColumnCell));
  if (options_.row_groups) row.push_back(Array(file.groups, GroupCell));
  if (options_.metadata) row.push_back(Array(file.metadata, MetadataCell));
  return row;
}

std::vector<render::Column> CheckColumns() {
  return {
      {"path", "VARCHAR"},
      {"verdict", "VARCHAR"},
      {"error", "VARCHAR"},
      {"rows", "BIGINT", true},
      {"from_footer", "BIGINT", true},
      {"from_data", "BIGINT", true},
      {"findings", R"(STRUCT("column" VARCHAR, rule VARCHAR, outcome VARCHAR, evidence VARCHAR, )"
                   "expected VARCHAR, found VARCHAR)[]"}};
}

ReportRow CheckRow(const FileCheck& file) {
  return {file.path,
          UnlessEmpty(VerdictName(file.verdict)),
          UnlessEmpty(file.error),
          IfKnown(file.rows),
          file.from_footer,
          file.from_data,
          Array(file.findings, FindingCell)};
}

std::string JsonObject(std::span<const render::Column> columns, const ReportRow& row) {
  std::string json = "{";
  for (size_t index = 0; index < columns.size(); ++index) {
    if (!row[index].plain) continue;
    json.append(json.size() == 1 ? "\"" : ", \"").append(columns[index].name).append("\": ");
    json.append(row[index].json);
  }
  return json += '}';
}

}  // namespace lakelet::operations
