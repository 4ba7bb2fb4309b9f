// SET, RESET and variables.

#include <duckdb/parser/statement/set_statement.hpp>

#include "engine/databricks/session.h"
#include "engine/databricks/statement.h"
#include "engine/databricks/values.h"
#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Parser;

constexpr const char* kZoneKey = "spark.sql.session.timeZone";

// Settings that have one value here.
constexpr auto kFixed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ansi_mode spark.sql.ansi.enabled", "true"},
    {"spark.sql.casesensitive spark.databricks.delta.schema.automerge.enabled", "false"},
    {"legacy_time_parser_policy spark.sql.legacy.timeparserpolicy", "CORRECTED"},
});

// Settings below these change speed alone. Any other of Spark SQL's could change answers.
constexpr auto kTuning = std::to_array<std::string_view>(
    {"spark.sql.adaptive.", "spark.sql.autobroadcastjointhreshold", "spark.sql.broadcasttimeout",
     "spark.sql.cbo.", "spark.sql.codegen.", "spark.sql.execution.", "spark.sql.files.max",
     "spark.sql.shuffle."});

bool IsZoneKey(const std::string& key) {
  return spark::SameWord(key, kZoneKey) || spark::SameWord(key, "timezone");
}

SqlStatement Pairs(const std::map<std::string, std::string>& settings) {
  Rows rows{.columns = {{"key", LogicalType::VARCHAR}, {"value", LogicalType::VARCHAR}}};
  for (const auto& [key, value] : settings) rows.values.push_back({key, value});
  return Selecting(AllOf(RelationOf(rows)));
}

void SetOption(ClientContext& context, const std::string& key,
               const std::optional<std::string>& value) {
  const auto scope = duckdb::SetScope::AUTOMATIC;
  SqlStatement change;
  if (value)
    change = make_uniq<duckdb::SetVariableStatement>(Identifier(key), Constant(*value), scope);
  if (!value) change = make_uniq<duckdb::ResetVariableStatement>(Identifier(key), scope);
  Queries(context).Run(std::move(change));
}

// With no name, the machine's.
void SetZone(ClientContext& context, const std::optional<std::string>& name) {
  DatabricksSession& session = DatabricksSession::Of(context);
  if (name && spark::FindZone(*name, ZoneRulesOf(*context.db)) == nullptr) {
    spark::Fail("INVALID_CONF_VALUE.TIME_ZONE",
                "'{}' is neither a zone such as Europe/Paris nor an offset", *name);
  }
  try {
    SetOption(context, "TimeZone", name);
  } catch (const Error&) {
    // DuckDB's own functions stay in the zone before, since it lacks most offsets.
  }
  session.duckdb_zone = DuckDbZone(context);
  session.zone = name.value_or(session.duckdb_zone);
}

bool IsOption(ClientContext& context, const std::string& key) {
  Value value;
  return static_cast<bool>(context.TryGetCurrentSetting(Identifier(key), value)) ||
         context.db->config.HasExtensionOption(Identifier(key));
}

std::string SettingOf(ClientContext& context, const std::string& key) {
  if (IsZoneKey(key)) return EnvironmentOf(context).zone->Name();
  if (spark::SameWord(key, "dialect")) return "databricks";
  for (const auto& [names, value] : kFixed) {
    if (spark::HasWord(names, spark::Lower(key))) return std::string(value);
  }
  const auto& settings = DatabricksSession::Of(context).settings;
  Value value;
  if (context.TryGetCurrentSetting(Identifier(key), value)) return value.ToString();
  return settings.contains(key) ? settings.at(key) : "<undefined>";
}

void Change(ClientContext& context, const std::string& key,
            const std::optional<std::string>& value) {
  if (IsZoneKey(key)) return SetZone(context, value);
  if (IsOption(context, key)) return SetOption(context, key, value);
  auto& settings = DatabricksSession::Of(context).settings;
  settings.erase(key);
  if (!value) return;
  const std::string lower = spark::Lower(key);
  const bool fixed = std::ranges::any_of(
      kFixed, [&](const auto& row) { return spark::HasWord(row.first, lower); });
  const bool tuning = std::ranges::any_of(
      kTuning, [&](std::string_view start) { return lower.starts_with(start); });
  const bool weighty = (lower.starts_with("spark.sql.") && !tuning) ||
                       lower.starts_with("spark.databricks.delta.properties.");
  if (fixed ? !spark::SameWord(SettingOf(context, key), *value) : weighty)
    spark::Refuse(fmt::format("the setting {} = {}", key, *value));
  settings[key] = *value;
}

std::string ReadKey(Parser& parser) {
  std::string key;
  while (parser.Peek().form != spark::Token::kEnd && !parser.At("=")) key += parser.Next().text;
  return key;
}

SqlStatement Set(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  ClientContext& context = statement.context;
  if (parser.Take("time zone")) {
    SetZone(context, parser.Take("local") ? std::nullopt : std::optional(parser.Text()));
    parser.ExpectEnd();
    return Pairs({{kZoneKey, SettingOf(context, kZoneKey)}});
  }
  const std::string key = ReadKey(parser);
  if (key.empty() || key == "-v") return Pairs(DatabricksSession::Of(context).settings);
  if (!parser.Take("=")) return Pairs({{key, SettingOf(context, key)}});
  // Spark takes the rest as it stands. Quotes are removed only where they could not be meant.
  const size_t first = parser.Position();
  const bool quoted =
      parser.Peek().form == spark::Token::kText && parser.Peek(1).form == spark::Token::kEnd;
  const std::string value = quoted && (IsZoneKey(key) || IsOption(context, key))
                                ? parser.Text()
                                : statement.Text(first, statement.tokens.size() - 1);
  Change(context, key, value);
  return spark::SameWord(key, "dialect") ? nullptr : Pairs({{key, value}});
}

std::string VariableName(Parser& parser) {
  return spark::Lower(parser.Path().Names().back());
}

DatabricksSession::Variable& VariableNamed(ClientContext& context, const std::string& name) {
  auto& variables = DatabricksSession::Of(context).variables;
  if (!variables.contains(name))
    spark::Fail("UNRESOLVED_VARIABLE", "There is no variable `{}`. DECLARE makes one", name);
  return variables.at(name);
}

void Declare(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  const bool replace = parser.Take("or replace");
  parser.TakeOneOf("variable var");
  const std::string name = VariableName(parser);
  std::optional<spark::Type> type;
  if (!parser.At("default") && !parser.At("=")) type = parser.DataType();
  const Node initial = parser.TakeOneOf("default =").empty() ? spark::Literal("", spark::kVoid)
                                                             : parser.Expression();
  parser.ExpectEnd();
  auto& variables = DatabricksSession::Of(statement.context).variables;
  if (!replace && variables.contains(name))
    spark::Fail("VARIABLE_ALREADY_EXISTS", "There is a variable `{}` already", name);
  const Value value = statement.translator.Evaluate(type ? spark::CastOf(initial, *type) : initial);
  variables[name] = {value, value};
}

// a = 1, b = DEFAULT, or (a, b) = (query). All are computed before any is changed.
void Assign(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  std::map<std::string, Value> values;
  const auto compute = [&](const std::string& name, const Node& value) {
    const DatabricksSession::Variable& variable = VariableNamed(statement.context, name);
    values[name] =
        value.kind == spark::Kind::kDefault
            ? variable.default_value
            : statement.translator.Evaluate(spark::CastOf(value, SparkType(variable.value.type())));
  };
  if (parser.At("(")) {
    const Node names = parser.Columns();
    parser.Expect("=");
    Node rows = spark::SubqueryOf(parser.Query());
    rows.clauses.emplace_back(spark::Kind::kAlias, "row", names.children);
    for (const Node& name : names.children)
      compute(spark::Lower(name.text), spark::SubqueryOf(spark::SelectFrom({name}, rows)));
  } else {
    do {
      const std::string name = VariableName(parser);
      parser.Expect("=");
      compute(name, parser.Expression());
    } while (parser.Take(","));
  }
  parser.ExpectEnd();
  for (const auto& [name, value] : values) VariableNamed(statement.context, name).value = value;
}

}  // namespace

std::optional<SqlStatement> ReadSetting(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  if (parser.Take("declare")) {
    Declare(statement);
  } else if (parser.Take("set var") || parser.Take("set variable")) {
    Assign(statement);
  } else if (parser.Take("drop temporary variable") || parser.Take("drop temporary var")) {
    const bool optional = parser.Take("if exists");
    const std::string name = VariableName(parser);
    parser.ExpectEnd();
    if (DatabricksSession::Of(statement.context).variables.erase(name) == 0 && !optional) {
      spark::Fail("VARIABLE_NOT_FOUND", "There is no variable `{}`", name);
    }
  } else if (parser.Take("reset")) {
    const std::string key = ReadKey(parser);
    if (key.empty()) DatabricksSession::Of(statement.context).settings.clear();
    Change(statement.context, key.empty() ? kZoneKey : key, std::nullopt);
  } else if (parser.Take("set")) {
    return Set(statement);
  } else {
    return std::nullopt;
  }
  return nullptr;
}

}  // namespace lakelet::engine
