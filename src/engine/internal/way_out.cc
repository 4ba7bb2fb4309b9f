#include "engine/internal/way_out.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "spark/functions/function.h"

namespace lakelet::engine {
namespace {

// How the names of DuckDB's own views start, one of which it suggests for any missing table.
constexpr auto kSystemNames = std::to_array<std::string_view>(
    {"pg_", "information_schema.", "sqlite_", "duckdb_", "pragma_"});

std::string Detail(const duckdb::ErrorData& error, const char* key) {
  const auto found = error.ExtraInfo().find(key);
  return found == error.ExtraInfo().end() ? "" : found->second;
}

// What replaces all of the message after its first line. Empty to keep it.
std::string BetterAdvice(const duckdb::ErrorData& error) {
  const std::string& message = error.RawMessage();
  if (error.Type() == duckdb::ExceptionType::MISSING_EXTENSION &&
      message.find("httpfs") != std::string::npos) {
    return "Lakelet reads and writes local files. Download it first.";
  }
  if (message.starts_with("Copy Function with name \"xlsx\"")) {
    return "Lakelet writes no workbooks. --format spreadsheet prints CSV that is safe to open in "
           "one.";
  }
  if (Detail(error, "error_subtype") != "MISSING_ENTRY") return "";
  const std::string type = Detail(error, "type");
  const std::string name = duckdb::StringUtil::Lower(Detail(error, "name"));
  if ((type == "Scalar Function" && !spark::FindFunction(name).empty()) ||
      (type == "Table Function" && name == "read_files")) {
    return "That is Spark SQL: pass --dialect databricks, or run SET dialect = databricks.";
  }
  const std::string suggestion = Detail(error, "candidates");
  const auto is_suggested = [&](std::string_view start) {
    return suggestion.starts_with(start) && !name.starts_with(start);
  };
  if (type == "Table" && std::ranges::any_of(kSystemNames, is_suggested)) {
    return "SHOW TABLES lists the tables. The path of a file goes in single quotes.";
  }
  return "";
}

}  // namespace

std::string WithWayOut(const duckdb::ErrorData& error) {
  std::string message = error.Message();
  const size_t excerpt = std::min(message.find("\n\nLINE "), message.size());
  if (const std::string advice = BetterAdvice(error); !advice.empty()) {
    const size_t first_line = std::min(message.find('\n'), excerpt);
    return message.replace(first_line, excerpt - first_line, "\n" + advice);
  }
  const std::string name = Detail(error, "name");
  if (Detail(error, "error_subtype") == "COLUMN_NOT_FOUND" &&
      message.find(fmt::format("= \"{}\"", name), excerpt) != std::string::npos) {
    message.insert(excerpt, "\nDouble quotes name a column. Text goes in single quotes.");
  }
  return message;
}

}  // namespace lakelet::engine
