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

std::string ReadCall(std::string_view reader, const std::string& path, const CsvOptions& options) {
  return fmt::format("{}({}{})", reader, engine::QuoteText(storage::EscapeGlob(path)),
                     options.WithDefault("hive_partitioning", "false").Sql());
}

CsvDescription DescribeCsv(engine::Session& session, const std::string& path,
                           const CsvOptions& options) {
  // One pass gives a row for each column or note, whichever are more.
  const std::string query =
      "SELECT Delimiter, Quote, Escape, NewLineDelimiter, SkipRows, HasHeader, Sheet, "
      "unnest([Prompt]), unnest(Notes), unnest(Columns, recursive := true) FROM " +
      ReadCall("sniff_csv", path, options);
  CsvDescription description;
  for (const engine::Result::TextRow& row : session.Execute(query).ReadAll()) {
    if (row[7]) {
      description.layout = {.separator = row[0].value_or(""),
                            .quote = row[1].value_or(""),
                            .escape = row[2].value_or(""),
                            .line_end = row[3].value_or(""),
                            .skipped_lines = std::stoll(row[4].value_or("0")),
                            .has_header = row[5] == "true",
                            .sheet = row[6].value_or(""),
                            .call = *row[7]};
    }
    if (row[8]) description.notes.push_back(*row[8]);
    if (row[9]) {
      description.schema.fields.push_back(
          {.name = *row[9], .type = TypeFromSql(row[10].value_or(""))});
    }
  }
  return description;
}

}  // namespace lakelet::operations
