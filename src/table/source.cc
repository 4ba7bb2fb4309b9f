#include "table/source.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "engine/quote.h"
#include "operations/file_host.h"

namespace lakelet::table {
namespace {

bool SameIgnoringCase(const std::string& left, const std::string& right) {
  return strcasecmp(left.c_str(), right.c_str()) == 0;
}

bool CanBeReadOnlyOnce(const std::string& path) {
  std::error_code left_to_the_reader;
  return path == "/dev/stdin" || std::filesystem::is_other(path, left_to_the_reader);
}

std::string_view ReaderOf(const std::string& path) {
  if (operations::IsJson(path)) return "read_json";
  return operations::IsCsv(path) || CanBeReadOnlyOnce(path) ? "read_csv" : "read_parquet";
}

// `LIMIT 0` would read a whole CSV file to settle its types. With one row they stay a guess.
std::vector<render::Column> ColumnsOf(engine::Session& session, const Source& source) {
  return session.Execute(fmt::format("FROM {} LIMIT {:d}", source.sql, source.types_are_guessed))
      .Columns();
}

}  // namespace

const render::Column& Source::Find(const std::string& name) const {
  std::vector<std::string> names;
  for (const render::Column& column : columns) {
    if (SameIgnoringCase(column.name, name)) return column;
    names.push_back(engine::QuoteName(column.name));
  }
  throw Error(ErrorKind::kNotFound, "There is no column {}. The columns are {}",
              engine::QuoteName(name), fmt::join(names, ", "));
}

bool Source::UpdateTypes(engine::Session& session) {
  if (!types_are_guessed) return false;
  const std::vector<render::Column> before = std::exchange(columns, ColumnsOf(session, *this));
  return !std::ranges::equal(before, columns, {}, &render::Column::type, &render::Column::type);
}

Source OpenFiles(engine::Session& session, const std::vector<std::string>& patterns,
                 const operations::CsvOptions& csv) {
  const std::vector<storage::FoundFile> files = operations::FindDataFiles(patterns);
  const std::string& first = files.at(0).path;
  const std::string_view reader = ReaderOf(first);
  std::vector<std::string> quoted;
  for (const auto& [path, error] : files) {
    if (!error.empty()) throw Error(ErrorKind::kNotFound, "{}", error);
    if (ReaderOf(path) != reader) {
      throw Error(ErrorKind::kInvalidData,
                  "'{}' and '{}' are different kinds of file. Name one kind, with a glob such as "
                  "'*.parquet'",
                  first, path);
    }
    quoted.push_back(engine::QuoteText(storage::EscapeGlob(path)));
  }
  // This reader's error says whether the file is missing, truncated or not Parquet.
  if (reader == "read_parquet") parquet::FooterReader().Read(*storage::LocalStorage().Open(first));

  const bool is_csv = reader == "read_csv";
  Source source{
      .sql = fmt::format("{}([{}]{})", reader, fmt::join(quoted, ", "), is_csv ? csv.Sql() : ""),
      .types_are_guessed = is_csv};
  if (std::ranges::any_of(files, CanBeReadOnlyOnce, &storage::FoundFile::path)) {
    session.Execute("CREATE OR REPLACE TEMP TABLE lakelet_piped AS FROM " + source.sql);
    source = {.sql = "lakelet_piped"};
  }
  source.columns = ColumnsOf(session, source);
  return source;
}

}  // namespace lakelet::table
