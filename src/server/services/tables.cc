// Unity Catalog's tables and views. What a table's Delta log says comes before what was declared.

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "engine/session.h"
#include "engine/tables.h"
#include "server/services.h"
#include "server/services/unity.h"
#include "server/sql/column_types.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

using catalog::Entry;

Json ShowColumn(const delta::Field& field, size_t position) {
  Json column = DescribeType(TypeText(field.type));
  column["name"] = field.name;
  column["position"] = position;
  column["nullable"] = field.nullable;
  column.emplace("type_precision", 0);
  column.emplace("type_scale", 0);
  // Spark's StructField, which is the one item in the JSON of a struct that has only this field.
  const std::string json = delta::TypeJson({.fields = {field}});
  column["type_json"] = json.substr(json.find('[') + 1, json.rfind(']') - json.find('[') - 1);
  if (const auto comment = field.Text(delta::key::kComment)) column["comment"] = *comment;
  return column;
}

delta::Field FieldOf(const Json& column) {
  const std::string type = Text(column, "type_text", Text(column, "type_name"));
  delta::Field field = delta::PlainField(RequiredText(column, "name"), ParseType(type));
  field.nullable = Flag(column, "nullable", true);
  return field;
}

// Null for a table that has no log yet, or one that cannot be read, which must not hide the others.
delta::SnapshotPtr SnapshotOf(Context& context, const Entry& entry) {
  try {
    return entry.IsTable() ? engine::FindTable(context.database, entry.location) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

engine::Session NewSession(Context& context) {
  return engine::Session(context.database, {.dialect = engine::Dialect::kDatabricks});
}

void AddFromLog(const delta::Definition& definition, Json& table) {
  Json& columns = table["columns"] = Json::array();
  for (const delta::Field& field : definition.schema.fields)
    columns.push_back(ShowColumn(field, columns.size()));
  const std::vector<size_t> partitions = definition.PartitionFields();
  for (size_t i = 0; i < partitions.size(); ++i) columns[partitions[i]]["partition_index"] = i;
  for (const auto& [key, value] : definition.metadata.configuration)
    table["properties"][key] = value;
  if (definition.metadata.description) table["comment"] = *definition.metadata.description;
}

// What follows the first AS that is outside quotes and parentheses.
std::string QueryOfView(const std::string& statement) {
  char quote = 0;
  int depth = 0;
  for (size_t i = 0; i + 3 < statement.size(); ++i) {
    const char c = statement[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"' || c == '`') {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (depth == 0 && c <= ' ' && Upper(Trim(statement.substr(i + 1, 3))) == "AS") {
      return std::string(Trim(statement.substr(i + 3, statement.find_last_not_of("; \n") - i - 2)));
    }
  }
  return statement;
}

void AddFromView(Context& context, const Entry& entry, Json& table) {
  table["view_definition"] = QueryOfView(entry.definition);
  try {
    engine::Session session = NewSession(context);
    const engine::Result result =
        session.Execute("SELECT * FROM " + SqlName(entry.name) + " LIMIT 0");
    Json columns = Json::array();
    for (const render::Column& column : result.Columns()) {
      columns.push_back(
          ShowColumn(delta::PlainField(column.name, ParseType(column.type)), columns.size()));
    }
    table["columns"] = std::move(columns);
  } catch (const std::runtime_error&) {
    // A view whose tables are gone is shown without columns.
  }
}

const char* TableType(const Entry& entry) {
  if (!entry.IsTable()) return "VIEW";
  return entry.IsManaged() ? "MANAGED" : "EXTERNAL";
}

Json Show(Context& context, const Entry& entry, const Json& arguments) {
  Json table = ShowEntry(kTable, entry);
  table["table_type"] = TableType(entry);
  table.emplace("properties", Json::object());  // which delta-rs requires
  if (entry.IsTable()) table["data_source_format"] = "DELTA";
  if (!entry.IsTable()) AddFromView(context, entry, table);
  if (const auto snapshot = SnapshotOf(context, entry)) AddFromLog(*snapshot->definition, table);
  if (Flag(arguments, "omit_columns")) table.erase("columns");
  if (Flag(arguments, "omit_properties")) table.erase("properties");
  return table;
}

std::string PropertiesSql(const Json& request) {
  const Json& properties = Members(request, "properties");
  std::vector<std::string> pairs;
  for (const auto& each : properties.items())
    pairs.push_back(SqlText(each.key()) + " = " + SqlText(Text(properties, each.key())));
  return pairs.empty() ? "" : fmt::format(" TBLPROPERTIES ({})", fmt::join(pairs, ", "));
}

std::string CommentSql(const Json& object) {
  return object.contains("comment") ? " COMMENT " + SqlText(Text(object, "comment")) : "";
}

// The service makes managed tables only by SQL. This is for the scripts that emulators have
// allowed.
Entry CreateManaged(Context& context, const Json& request) {
  const catalog::Name name =
      NewEntry(context.names, kTable, catalog::Kind::kManagedTable, request).name;
  std::vector<std::string> columns;
  std::map<int64_t, std::string> partitions;
  for (const Json& column : Items(request, "columns")) {
    const delta::Field field = FieldOf(column);
    columns.push_back(fmt::format("{} {}{}{}", SqlName({field.name}), TypeText(field.type),
                                  field.nullable ? "" : " NOT NULL", CommentSql(column)));
    if (const auto index = Number(column, "partition_index"))
      partitions[*index] = SqlName({field.name});
  }
  if (columns.empty()) throw Invalid("A MANAGED table needs at least one column");
  std::string sql = fmt::format("CREATE TABLE {} ({})", SqlName(name), fmt::join(columns, ", "));
  std::vector<std::string> partition_names;
  for (const auto& [index, column] : partitions) partition_names.push_back(column);
  if (!partitions.empty())
    sql += fmt::format(" PARTITIONED BY ({})", fmt::join(partition_names, ", "));
  NewSession(context).Execute(sql + CommentSql(request) + PropertiesSql(request));
  return context.names.Require(name);
}

Entry CreateTable(Context& context, Json request) {
  const bool managed = Choice(request, "table_type", "MANAGED EXTERNAL") == "MANAGED";
  if (Text(request, "data_source_format", "DELTA") != "DELTA")
    throw Invalid("The data_source_format must be DELTA. CONVERT TO DELTA makes Parquet files so");
  if (managed) return CreateManaged(context, request);

  Json columns = Json::array();
  for (const Json& column : Items(request, "columns")) {
    try {
      columns.push_back(With(ShowColumn(FieldOf(column), columns.size()), column));
    } catch (const ApiError&) {
      columns.push_back(column);  // the service does not check them either
    }
  }
  if (!columns.empty()) request["columns"] = std::move(columns);
  Entry entry = NewEntry(context.names, kTable, catalog::Kind::kExternalTable, request);
  entry.location = ExternalLocation(context.names, RequiredText(request, "storage_location"));
  Create(context.names, kTable, entry);
  return entry;
}

Entry UpdateTable(Context& context, const catalog::Name& name, const Json& request) {
  if (!SnapshotOf(context, Require(context.names, kTable, name)))
    return Update(context.names, kTable, name, request);
  engine::Session session = NewSession(context);
  if (const std::string properties = PropertiesSql(request); !properties.empty())
    session.Execute("ALTER TABLE " + SqlName(name) + " SET" + properties);
  if (request.contains("comment"))
    session.Execute("COMMENT ON TABLE " + SqlName(name) + " IS " +
                    SqlText(Text(request, "comment")));
  return Update(context.names, kTable, name, Without(request, "comment properties"));
}

// As LIKE, in any case. An empty pattern matches everything.
bool IsLike(std::string_view text, std::string_view pattern) {
  if (pattern.empty()) return true;
  std::vector<bool> reached(text.size() + 1);
  reached[0] = true;
  for (const char c : pattern) {
    if (c == '%') {
      std::fill(std::find(reached.begin(), reached.end(), true), reached.end(), true);
      continue;
    }
    for (size_t i = text.size(); i > 0; --i)
      reached[i] = reached[i - 1] && (c == '_' || std::tolower(c) == std::tolower(text[i - 1]));
    reached[0] = false;
  }
  return reached.back();
}

Json Summaries(Call& call, catalog::Catalog& names) {
  const Json& arguments = call.Arguments();
  const Entry catalog =
      Require(names, kCatalog, ParseName(kCatalog, RequiredText(arguments, "catalog_name")));
  std::vector<Entry> tables;
  std::vector<std::string> keys;
  for (const Entry& schema : names.List(catalog.name)) {
    if (!IsLike(schema.name[1], Text(arguments, "schema_name_pattern"))) continue;
    for (Entry& table : names.List(schema.name)) {
      if (!IsLike(table.name[2], Text(arguments, "table_name_pattern"))) continue;
      keys.push_back(Lower(table.name[1] + '\1' + table.name[2]));
      tables.push_back(std::move(table));
    }
  }
  return Page(call, "tables", keys, [&](size_t i) {
    return Json{{"full_name", catalog::NameText(tables[i].name)},
                {"table_type", TableType(tables[i])}};
  });
}

}  // namespace

void AddTables(Router& router, Context& context) {
  router.Add("POST /unity-catalog/tables",
             [&](Call& call) { return Show(context, CreateTable(context, call.Body()), {}); });
  router.Add("PATCH /unity-catalog/tables/{}", [&](Call& call) {
    return Show(context, UpdateTable(context, ParseName(kTable, call.Part()), call.Body()), {});
  });
  AddEntryRoutes(router, context.names, kTable, [&](const Entry& entry, Call& call) {
    return Show(context, entry, call.Query());
  });
  router.Add("GET /unity-catalog/tables/{}/exists", [&](Call& call) {
    return Json{{"table_exists", context.names.Find(ParseName(kTable, call.Part())).has_value()}};
  });
  // delta-rs tries this first. It would retry a 501 for seconds, but falls back at once from a 404.
  router.AddAction("GET /unity-catalog/delta/*", [](Call& /*call*/) {
    throw ApiError(404, "ENDPOINT_NOT_FOUND",
                   "Lakelet has no Delta REST API: use /unity-catalog/tables");
  });
  router.Add("GET /unity-catalog/table-summaries",
             [&](Call& call) { return Summaries(call, context.names); });
}

}  // namespace lakelet::server
