// SHOW and DESCRIBE, with the columns that Databricks gives them.

#include "delta/definition.h"
#include "engine/databricks/session.h"
#include "engine/databricks/statement.h"
#include "engine/databricks/values.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/types.h"
#include "spark/functions/function.h"

namespace lakelet::engine {
namespace {

using spark::Parser;

Rows TextColumns(std::initializer_list<const char*> names) {
  Rows rows;
  for (const char* name : names) rows.columns.emplace_back(name, LogicalType::VARCHAR);
  return rows;
}

// In a pattern, * is any text and | separates alternatives.
bool Matches(std::string_view name, std::string_view pattern) {
  const std::string text = spark::Lower(name);
  return std::ranges::any_of(spark::Split(pattern, "|"), [&](std::string_view alternative) {
    const std::string wanted = spark::Lower(spark::Trimmed(alternative));
    const std::vector<std::string_view> parts = spark::Split(wanted, "*");
    if (parts.size() == 1 || !text.starts_with(parts[0])) return text == wanted;
    size_t at = parts[0].size();
    for (size_t i = 1; i + 1 < parts.size() && at <= text.size(); ++i)
      at = std::min(text.find(parts[i], at), text.size() + 1) + parts[i].size();
    return at + parts.back().size() <= text.size() && text.ends_with(parts.back());
  });
}

std::string Literal(const std::string& text) {
  return "'" +
         duckdb::StringUtil::Replace(duckdb::StringUtil::Replace(text, "\\", "\\\\"), "'", "\\'") +
         "'";
}

class Listing {
 public:
  explicit Listing(DatabricksStatement& statement)
      : context_(statement.context),
        parser_(statement.parser),
        translator_(statement.translator),
        names_(Lakehouse::Of(context_).Names()) {}

  std::optional<Rows> Show() {
    if (parser_.At("show tables dropped")) return std::nullopt;
    if (parser_.Take("show catalogs")) return Namespaces("catalog", {});
    if (parser_.Take("show schemas") || parser_.Take("show databases") ||
        parser_.Take("show namespaces")) {
      return Namespaces("databaseName",
                        {parser_.TakeOneOf("in from").empty() ? FullSchemaName(context_, {})[0]
                                                              : parser_.Name()});
    }
    if (parser_.Take("show tables")) return Relations(false);
    if (parser_.Take("show views")) return Relations(true);
    if (parser_.Take("show columns")) return ColumnNames();
    if (parser_.Take("show create table")) return Definition();
    if (parser_.Take("show tblproperties")) return Properties();
    for (const char* which : {"", "all ", "user ", "system "}) {
      if (parser_.Take(fmt::format("show {}functions", which)))
        return Functions(which[0] != 'u', which[0] != 's');
    }
    return std::nullopt;
  }

  std::optional<Rows> Describe() {
    const bool alone = parser_.Peek(2).form == spark::Token::kEnd || parser_.Peek(2).key == ".";
    if (spark::HasWord("history detail volume", parser_.Peek(1).key) && !alone) return std::nullopt;
    parser_.Next();
    const std::string what =
        alone ? "" : parser_.TakeOneOf("table query schema database namespace catalog function");
    if (what == "query" || (what.empty() && parser_.AtQuery()))
      return ColumnTypes(translator_.Describe(translator_.QueryOf(parser_.Query())));
    const bool extended = !parser_.TakeOneOf("extended formatted").empty();
    if (what == "function")
      return Function(parser_.Peek().IsName() ? spark::Join(parser_.Path().Names(), ".")
                                              : parser_.Next().text);
    return what.empty() || what == "table" ? Table(extended) : Namespace(what == "catalog");
  }

 private:
  std::string Pattern() {
    return parser_.Take("like") || parser_.Peek().form == spark::Token::kText ? parser_.Text()
                                                                              : "*";
  }

  catalog::Name Schema() {
    const catalog::Name name =
        parser_.TakeOneOf("in from").empty() ? catalog::Name() : parser_.Path().Names();
    return names_.Require(FullSchemaName(context_, name)).name;
  }

  Columns ColumnsOf(const Node& table) {
    return translator_.Describe(translator_.QueryOf(spark::SelectFrom({}, table)));
  }

  // Null for a view.
  std::shared_ptr<const delta::Definition> DefinitionOf(const std::optional<Target>& target) {
    if (!target || (target->entry && !target->entry->IsTable())) return nullptr;
    return OpenTable(context_, *target)->Latest()->definition;
  }

  Rows Namespaces(const char* column, const catalog::Name& parent) {
    if (!parent.empty()) names_.Require(parent);
    const std::string pattern = Pattern();
    Rows rows = TextColumns({column});
    for (const catalog::Entry& entry : names_.List(parent)) {
      if (Matches(entry.name.back(), pattern)) rows.values.push_back({entry.name.back()});
    }
    return rows;
  }

  Rows Relations(bool only_views) {
    const catalog::Name schema = Schema();
    const std::string pattern = Pattern();
    Rows rows = only_views ? TextColumns({"namespace", "viewName"})
                           : TextColumns({"database", "tableName"});
    rows.columns.emplace_back("isTemporary", LogicalType::BOOLEAN);
    for (const catalog::Entry& entry : names_.List(schema)) {
      if (Matches(entry.name.back(), pattern) && !(only_views && entry.IsTable()))
        rows.values.push_back({schema[1], entry.name.back(), Value(false)});
    }
    std::vector<std::string> temporary;
    InTransaction(context_, [&] {
      duckdb::Catalog::GetCatalog(context_, "temp")
          .GetSchema(context_, "main")
          .Scan(context_, duckdb::CatalogType::TABLE_ENTRY, [&](const duckdb::CatalogEntry& entry) {
            if (!entry.internal && (!only_views || entry.type == duckdb::CatalogType::VIEW_ENTRY))
              temporary.push_back(TextOf(entry.name));
          });
    });
    for (const std::string& name : temporary) {
      if (Matches(name, pattern)) rows.values.push_back({"", name, Value(true)});
    }
    return rows;
  }

  Rows ColumnNames() {
    if (parser_.TakeOneOf("in from").empty()) parser_.Reject("IN");
    Node table = parser_.Path();
    if (!parser_.TakeOneOf("in from").empty()) {
      const Node schema = parser_.Path();
      table.children.insert(table.children.begin(), schema.children.begin(), schema.children.end());
    }
    Rows rows = TextColumns({"col_name"});
    for (const NamedType& column : ColumnsOf(table)) rows.values.push_back({column.name});
    return rows;
  }

  Rows Functions(bool built_in, bool users) {
    const catalog::Name schema = Schema();
    const std::string pattern = Pattern();
    Rows rows = TextColumns({"function"});
    const auto add = [&](std::string_view name, const std::string& shown) {
      if (Matches(name, pattern)) rows.values.push_back({shown});
    };
    if (built_in) {
      for (const std::string_view name : spark::FunctionNames()) add(name, std::string(name));
    }
    if (users) {
      for (const auto& [name, routine] : DatabricksSession::Of(context_).functions) add(name, name);
      for (const catalog::Entry& entry : names_.List(schema, catalog::Space::kFunctions))
        add(entry.name.back(), catalog::NameText(entry.name));
    }
    return rows;
  }

  Rows Function(std::string name) {
    while (parser_.Peek().form == spark::Token::kSymbol) name += parser_.Next().text;
    name = spark::Lower(name);
    Rows rows = TextColumns({"function_desc"});
    rows.values.push_back({"Function: " + name});
    for (const spark::Function* function : spark::FindFunction(name)) {
      const bool many = (function->traits & spark::kAggregate) != 0;
      const char* kind = many                                          ? "Aggregate"
                         : (function->traits & spark::kWindow) != 0    ? "Window"
                         : (function->traits & spark::kGenerator) != 0 ? "Generator"
                                                                       : "Scalar";
      rows.values.push_back({fmt::format("{}: {}", kind, function->signature)});
    }
    if (rows.values.size() > 1) return rows;
    const std::optional<catalog::Routine> routine = translator_.FindRoutine(name);
    if (!routine) spark::Fail("UNRESOLVED_ROUTINE", "There is no function `{}`", name);
    for (const auto& parameter : routine->parameters)
      rows.values.push_back({fmt::format("Input: {} {}", parameter.name, parameter.type)});
    rows.values.push_back({"Returns: " + routine->returns});
    rows.values.push_back({"Body: " + routine->body});
    return rows;
  }

  Rows Properties() {
    const auto table = DefinitionOf(Resolve(context_, parser_.Path().Names()));
    std::optional<std::string> wanted;
    if (parser_.Take("(")) {
      wanted = parser_.Peek().IsName() ? spark::Join(parser_.Path().Names(), ".") : parser_.Text();
      parser_.Expect(")");
    }
    Rows rows = TextColumns({"key", "value"});
    if (!table) return rows;
    delta::StringMap properties = table->metadata.configuration;
    properties["delta.minReaderVersion"] = std::to_string(table->protocol.reader);
    properties["delta.minWriterVersion"] = std::to_string(table->protocol.writer);
    for (const auto& [key, value] : properties) {
      if (!wanted || key == *wanted) rows.values.push_back({key, value});
    }
    return rows;
  }

  static std::string TypeOf(const delta::Field& field) {
    return field.Text(delta::key::kDeclaredText)
        .value_or(SparkType(ToDuckDbType(field.type)).Name());
  }

  static Rows ColumnTypes(const Columns& columns) {
    Rows rows = TextColumns({"col_name", "data_type", "comment"});
    for (const NamedType& column : columns)
      rows.values.push_back(
          {column.name, SparkType(column.type).Name(), Value(LogicalType::VARCHAR)});
    return rows;
  }

  Rows Table(bool extended) {
    const Node name = parser_.Path();
    const std::optional<Target> target = Resolve(context_, name.Names());
    const auto table = DefinitionOf(target);
    Rows rows = ColumnTypes(table ? Columns() : ColumnsOf(name));
    const auto add = [&](const std::string& label, const std::string& value = "") {
      rows.values.push_back({label, value, ""});
    };
    const auto add_field = [&](const delta::Field& field) {
      const std::optional<std::string> comment = field.Text(delta::key::kComment);
      rows.values.push_back(
          {field.name, TypeOf(field), comment ? Value(*comment) : Value(LogicalType::VARCHAR)});
    };
    if (table) std::ranges::for_each(table->schema.fields, add_field);
    if (table && !table->metadata.partition_columns.empty()) {
      add("# Partition Information");
      rows.values.push_back({"# col_name", "data_type", "comment"});
      for (const std::string& column : table->metadata.partition_columns)
        add_field(*delta::FindField(table->schema, {column}));
    }
    if (!extended || !target) return rows;
    add("");
    add("# Detailed Table Information");
    for (size_t i = 0; i < target->name.size(); ++i)
      add(std::array{"Catalog", "Database", "Table"}[i], target->entry->name[i]);
    add("Type", !table                                        ? "VIEW"
                : target->entry && target->entry->IsManaged() ? "MANAGED"
                                                              : "EXTERNAL");
    const std::string comment =
        table ? table->metadata.description.value_or("") : target->entry->comment;
    if (!comment.empty()) add("Comment", comment);
    if (!table) {
      add("View Text", target->entry->definition);
      return rows;
    }
    add("Location", target->location);
    add("Provider", "delta");
    std::vector<std::string> properties;
    for (const auto& [key, value] : table->metadata.configuration)
      properties.push_back(key + "=" + value);
    add("Table Properties", "[" + spark::Join(properties, ",") + "]");
    return rows;
  }

  Rows Namespace(bool is_catalog) {
    const catalog::Name name = parser_.Path().Names();
    const catalog::Entry entry = names_.Require(is_catalog ? name : FullSchemaName(context_, name));
    Rows rows = is_catalog
                    ? TextColumns({"info_name", "info_value"})
                    : TextColumns({"database_description_item", "database_description_value"});
    rows.values.push_back({"Catalog Name", entry.name[0]});
    if (!is_catalog) rows.values.push_back({"Namespace Name", entry.name[1]});
    rows.values.push_back({"Comment", entry.comment});
    return rows;
  }

  static std::string ColumnDefinition(const delta::Field& field) {
    const std::string type = field.Text(delta::key::kDeclaredText)
                                 ? spark::Upper(TypeOf(field))
                                 : SparkType(ToDuckDbType(field.type)).Sql();
    std::string text = fmt::format("\n  {} {}{}", spark::QuotedName(field.name), type,
                                   field.nullable ? "" : " NOT NULL");
    if (const auto sql = field.Text(delta::key::kGenerated))
      text += " GENERATED ALWAYS AS (" + *sql + ")";
    if (const auto step = field.Number(delta::key::kIdentityStep)) {
      text +=
          fmt::format(" GENERATED {} AS IDENTITY (START WITH {} INCREMENT BY {})",
                      field.Text(delta::key::kIdentityExplicit) == "true" ? "BY DEFAULT" : "ALWAYS",
                      field.Number(delta::key::kIdentityStart).value_or(1), *step);
    }
    if (const auto sql = field.Text(delta::key::kDefault)) text += " DEFAULT " + *sql;
    if (const auto comment = field.Text(delta::key::kComment))
      text += " COMMENT " + Literal(*comment);
    return text;
  }

  Rows Definition() {
    const std::optional<Target> target = Resolve(context_, parser_.Path().Names());
    if (!target) spark::Refuse("SHOW CREATE TABLE of a temporary table or view");
    const auto table = DefinitionOf(target);
    Rows rows = TextColumns({"createtab_stmt"});
    if (!table) {
      rows.values.push_back({target->entry->definition});
      return rows;
    }
    const auto quoted = [](std::vector<std::string> names) {
      for (std::string& name : names) name = spark::QuotedName(name);
      return names;
    };
    std::vector<std::string> parts;
    for (const delta::Field& field : table->schema.fields) parts.push_back(ColumnDefinition(field));
    std::string sql = fmt::format(
        "CREATE TABLE {} ({})\nUSING delta\n",
        spark::Join(
            quoted(target->entry ? target->entry->name : catalog::Name{"delta", target->location}),
            "."),
        spark::Join(parts, ","));
    if (!table->metadata.partition_columns.empty())
      sql +=
          "PARTITIONED BY (" + spark::Join(quoted(table->metadata.partition_columns), ", ") + ")\n";
    if (table->metadata.description)
      sql += "COMMENT " + Literal(*table->metadata.description) + "\n";
    if (target->entry && !target->entry->IsManaged())
      sql += "LOCATION " + Literal(target->location) + "\n";
    parts.clear();
    for (const auto& [key, value] : table->metadata.configuration) {
      // A new table keeps its own account of these, and would refuse them.
      const bool is_account = key == delta::property::kMaxColumnId ||
                              key.starts_with("delta.rowTracking.materialized") ||
                              key.starts_with("delta.inCommitTimestampEnablement");
      if (!is_account) parts.push_back("\n  " + Literal(key) + " = " + Literal(value));
    }
    rows.values.push_back(
        {parts.empty() ? sql : sql + "TBLPROPERTIES (" + spark::Join(parts, ",") + ")\n"});
    return rows;
  }

  ClientContext& context_;
  Parser& parser_;
  Translator& translator_;
  catalog::Catalog& names_;
};

}  // namespace

std::optional<SqlStatement> ReadListing(DatabricksStatement& statement) {
  const bool shows = statement.parser.At("show");
  if (!shows && !statement.parser.At("describe") && !statement.parser.At("desc"))
    return std::nullopt;
  const std::optional<Rows> rows =
      shows ? Listing(statement).Show() : Listing(statement).Describe();
  if (!rows) return std::nullopt;
  statement.parser.ExpectEnd();
  return Selecting(AllOf(RelationOf(*rows)));
}

}  // namespace lakelet::engine
