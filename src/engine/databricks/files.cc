// read_files('path', ...) and csv.`path`, with Databricks' options and defaults.

#include <filesystem>

#include "catalog/mounts.h"
#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "engine/delta/lakehouse.h"
#include "spark/errors.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

namespace fs = std::filesystem;

// Options of CSV that read_csv has under another name.
constexpr auto kCsvOptions = std::to_array<std::pair<std::string_view, const char*>>({
    {"sep delimiter", "delim"},
    {"quote", "quote"},
    {"escape", "escape"},
    {"comment", "comment"},
    {"nullvalue", "nullstr"},
    {"encoding charset", "encoding"},
    {"skiprows", "skip"},
});

// A folder stands for the files in and below it, except those whose names start with _ or a dot.
std::vector<std::string> FilesAt(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name[0] == '.' || (name[0] == '_' && name.find('=') == std::string::npos)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) spark::Fail("UNABLE_TO_INFER_SCHEMA", "There are no files in '{}'", path);
  std::ranges::sort(files);
  return files;
}

std::string FormatOf(const std::string& file) {
  for (const std::string_view part : spark::Split(fs::path(file).filename().native(), ".")) {
    if (spark::HasWord("csv parquet", part)) return std::string(part);
    if (spark::HasWord("json jsonl ndjson", part)) return "json";
  }
  spark::Fail("UNABLE_TO_INFER_SCHEMA", "The format of '{}' is unclear. Add format => 'csv'", file);
}

Expr Typed(const char* cast, Expr value, const spark::Field& field) {
  return Named(field.name, SparkCall(cast, ListOf(std::move(value), Constant(field.type.Sql()))));
}

void TakeCsvOptions(std::map<std::string, std::string>& options, Exprs& arguments) {
  options.try_emplace(options.contains("delimiter") ? "delimiter" : "sep", ",");
  for (const auto& [names, theirs] : kCsvOptions) {
    for (const std::string_view name : spark::Split(names, " ")) {
      if (auto option = options.extract(std::string(name)))
        arguments.push_back(Named(theirs, Constant(option.mapped())));
    }
  }
}

// A schema, if there is one, is laid over the columns by position.
Exprs CsvColumns(const Columns& found, const spark::Type& schema, bool header, const char* cast) {
  const bool declared = schema == spark::kStruct;
  Exprs columns;
  for (size_t i = 0; i < (declared ? schema.Fields().size() : found.size()); ++i) {
    Expr value = i < found.size() ? ColumnRef({found[i].name}) : Constant(Value());
    columns.push_back(
        declared ? Typed(cast, std::move(value), schema.Fields()[i])
                 : Named(header ? found[i].name : fmt::format("_c{}", i), std::move(value)));
  }
  return columns;
}

}  // namespace

Query Translator::ReadFiles(const Node& call) {
  if (call.children.empty()) spark::FailAt(call, "WRONG_NUM_ARGS", "`read_files` takes a path");
  const auto text = [&](const Node& value) {
    return Evaluate(spark::CastOf(value, spark::kString)).ToString();
  };
  FileOptions options;
  for (size_t i = 1; i < call.children.size(); ++i) {
    const Node& option = call.children[i];
    if (option.kind != spark::Kind::kArgument)
      spark::FailAt(option, "WRONG_NUM_ARGS", "An option is written as name => value");
    const Node& value = option.children[0];
    options[spark::Lower(option.text)] =
        value.kind == spark::Kind::kLiteral ? value.text : text(value);
  }
  return Files(call.children[0].kind == spark::Kind::kLiteral ? call.children[0].text
                                                              : text(call.children[0]),
               std::move(options));
}

Query Translator::Files(const std::string& path, FileOptions options) {
  const auto take = [&](const char* name, const std::string& otherwise) {
    auto option = options.extract(name);
    return option ? option.mapped() : otherwise;
  };
  const auto is_on = [&](const char* name, const char* otherwise) {
    return spark::SameWord(take(name, otherwise), "true");
  };
  const std::vector<std::string> files =
      FilesAt(catalog::LocalPath(Lakehouse::Of(Context()).Names(), path));
  const std::string format =
      spark::Lower(options.contains("format") ? take("format", "") : FormatOf(files[0]));
  const std::string declared = take("schema", "");
  spark::Type schema = declared.empty() ? spark::Type() : spark::ParseSchema(declared);
  const bool header = is_on("header", "true");
  const bool infers =
      is_on("infercolumntypes", "true") && is_on("inferschema", "true") && declared.empty();
  const bool multiline = is_on("multiline", "false");
  const char* cast = spark::SameWord(take("mode", ""), "failfast") ? "$cast" : "$try_cast";
  take("schemaevolutionmode", "");

  Exprs arguments = ListOf(Constant(
      Value::LIST(LogicalType::VARCHAR, duckdb::vector<Value>(files.begin(), files.end()))));
  if (format == "csv") {
    arguments.push_back(Named("header", Constant(Value(header))));
    arguments.push_back(Named("all_varchar", Constant(Value(!infers))));
    TakeCsvOptions(options, arguments);
  }
  if (!options.empty())
    spark::Refuse(fmt::format("the option {} for {} files", options.begin()->first, format));

  Exprs columns;
  Relation rows;
  if (format == "csv") {
    rows = TableCall("read_csv", std::move(arguments));
    columns = CsvColumns(Describe(AllOf(rows->Copy())), schema, header, cast);
  } else if (format == "parquet") {
    rows = TableCall("read_parquet", std::move(arguments));
    for (const spark::Field& field : schema.Fields())
      columns.push_back(Typed("$cast", ColumnRef({field.name}), field));
  } else if (format == "json") {
    arguments.push_back(Named("format", Constant(multiline ? "auto" : "newline_delimited")));
    rows = TableCall("read_json_objects", std::move(arguments));
    if (declared.empty()) {
      Expr merged = Expression(spark::ParseExpression("schema_of_json_agg(json)"));
      const Value found =
          Queries(Context()).Fetch(Select(ListOf(std::move(merged)), rows->Copy()))[0][0];
      schema = found.IsNull() ? spark::Type() : spark::ParseType(found.ToString());
    }
    if (schema != spark::kStruct)
      spark::Fail("UNABLE_TO_INFER_SCHEMA", "'{}' does not hold JSON objects", path);
    columns = ListOf(
        Call("unnest",
             ListOf(SparkCall("from_json", ListOf(ColumnRef({"json"}), Constant(schema.Sql()))))));
  } else if (format == "text") {
    rows = TableCall("read_text", std::move(arguments));
    Expr lines = Expression(spark::ParseExpression(
        R"(split(regexp_replace(content, '(\r\n|\r|\n)\\z', ''), '\r\n|\r|\n'))"));
    rows = Subquery(
        Select({}, std::move(rows),
               Compare(ExpressionType::COMPARE_NOTEQUAL, ColumnRef({"content"}), Constant(""))),
        "files");
    columns = ListOf(Named("value", Call("unnest", ListOf(std::move(lines)))));
  } else {
    spark::Refuse(fmt::format("files in the format {}", format));
  }
  return Select(std::move(columns), std::move(rows));
}

}  // namespace lakelet::engine
