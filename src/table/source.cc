#include "table/source.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "engine/quote.h"

namespace lakelet::table {
namespace {

bool SameIgnoringCase(const std::string& left, const std::string& right) {
  return strcasecmp(left.c_str(), right.c_str()) == 0;
}

std::string_view ReaderOf(std::filesystem::path path) {
  const auto is = [&path](const char* extension) {
    return SameIgnoringCase(path.extension(), extension);
  };
  if (is(".gz") || is(".zst")) path.replace_extension();
  if (is(".parquet")) return "read_parquet";
  return is(".json") || is(".jsonl") || is(".ndjson") ? "read_json" : "read_csv";
}

bool CanBeReadOnlyOnce(const std::string& path) {
  std::error_code left_to_the_reader;
  return path == "/dev/stdin" || std::filesystem::is_other(path, left_to_the_reader);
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

Source OpenFiles(engine::Session& session, const std::vector<std::string>& paths) {
  std::vector<std::string> quoted(paths.size());
  std::ranges::transform(paths, quoted.begin(), engine::QuoteText);
  std::string sql = fmt::format("{}([{}])", ReaderOf(paths.at(0)), fmt::join(quoted, ", "));
  if (std::ranges::any_of(paths, CanBeReadOnlyOnce)) {
    session.Execute("CREATE OR REPLACE TEMP TABLE lakelet_piped AS FROM " + sql);
    sql = "lakelet_piped";
  }
  return {.sql = sql, .columns = session.Execute(fmt::format("FROM {} LIMIT 0", sql)).Columns()};
}

}  // namespace lakelet::table
