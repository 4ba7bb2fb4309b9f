#include "operations/csv_file.h"

#include <fmt/format.h>

#include "contract/type_rules.h"
#include "engine/quote.h"
#include "storage/find_files.h"

namespace lakelet::operations {
namespace {

parquet::Type TypeFromSql(const std::string& name) {
  const std::optional<contract::TypeRule> rule = contract::PhysicalTypeRule(name);
  return rule && rule->text_reads_as ? *rule->text_reads_as
                                     : parquet::Type{.kind = parquet::Kind::kString};
}

}  // namespace

std::string ReadCall(std::string_view reader, const std::string& path, std::string_view options) {
  return fmt::format("{}({}, hive_partitioning = false{})", reader,
                     engine::QuoteText(storage::EscapeGlob(path)), options);
}

CsvDescription DescribeCsv(engine::Session& session, const std::string& path) {
  const std::string query = fmt::format(
      "SELECT Delimiter, Quote, Escape, NewLineDelimiter, SkipRows, HasHeader, "
      "unnest(Columns, recursive := true) FROM sniff_csv({}, sample_size = -1)",
      engine::QuoteText(storage::EscapeGlob(path)));
  CsvDescription description;
  for (const engine::Result::TextRow& row : session.Execute(query).ReadAll()) {
    description.layout = {.separator = row[0].value_or(""),
                          .quote = row[1].value_or(""),
                          .escape = row[2].value_or(""),
                          .line_end = row[3].value_or(""),
                          .skipped_lines = std::stoll(row[4].value_or("0")),
                          .has_header = row[5] == "true"};
    description.schema.fields.push_back(
        {.name = row[6].value_or(""), .type = TypeFromSql(row[7].value_or(""))});
  }
  return description;
}

parquet::Schema GuessCsvSchema(engine::Session& session, const std::string& path) {
  const engine::Result none = session.Execute("FROM " + ReadCall("read_csv", path) + " LIMIT 0");
  parquet::Schema schema;
  for (const render::Column& column : none.Columns()) {
    schema.fields.push_back({.name = column.name, .type = TypeFromSql(column.type)});
  }
  return schema;
}

}  // namespace lakelet::operations
