#include "engine/databricks/dialect.h"

#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/parser/query_error_context.hpp>
#include <duckdb/parser/query_node/insert_query_node.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>
#include <duckdb/parser/statement/insert_statement.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "engine/databricks/binding.h"
#include "engine/databricks/session.h"
#include "engine/databricks/statement.h"
#include "engine/databricks/values.h"
#include "engine/delta/catalog_adapter.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/settings.h"
#include "engine/dialect/commands.h"
#include "engine/internal/session_state.h"
#include "spark/cast.h"
#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Kind;
using spark::Token;

void ChangeDialect(ClientContext& context, duckdb::SetScope /*scope*/, Value& name) {
  const std::string wanted = spark::Lower(name.ToString());
  if (wanted != "duckdb" && wanted != kDatabricksName)
    throw duckdb::InvalidInputException("The dialect is duckdb or databricks");
  SessionState::Of(context).SetDialect(wanted == "duckdb" ? Dialect::kDuckDb
                                                          : Dialect::kDatabricks);
}

// A value as the expression that gives it.
Node Spelled(const spark::Datum& value, const spark::Type& type, const spark::Zone& zone) {
  if (value.IsNull()) return spark::CastOf(spark::Literal("", spark::kVoid), type);
  if (type == spark::kBinary) return spark::Literal(std::string(value.Text()), type);
  if (type == spark::kTimestamp)
    return spark::Literal(spark::TimestampText(value.Long()) + "Z", type);
  if (type == spark::kVariant)
    return spark::CallOf("parse_json", spark::NodesOf(spark::Literal(std::string(value.Text()))));
  if (!type.IsNested()) return spark::Literal(spark::ToText(value, type, zone), type);
  spark::Nodes items;
  for (const spark::Datum& item : value.Items()) {
    if (type == spark::kMap) items.push_back(Spelled(item[0], type.Child(0), zone));
    items.push_back(
        type == spark::kMap
            ? Spelled(item[1], type.Child(1), zone)
            : Spelled(item, type.Child(type == spark::kStruct ? items.size() : 0), zone));
  }
  return spark::CastOf(spark::CallOf(type == spark::kArray ? "array"
                                     : type == spark::kMap ? "map"
                                                           : "struct",
                                     std::move(items)),
                       type);
}

Node ParameterNode(ClientContext& context, const TypedParameter& parameter) {
  const spark::Type own = SparkType(parameter.value.type());
  const spark::Type type = parameter.type.empty() ? own : spark::ParseType(parameter.type);
  spark::Context memory(EnvironmentOf(context));
  const VectorReader reader(
      duckdb::Vector(parameter.value.DefaultCastAs(DuckDbType(own)), duckdb::count_t(1)), own);
  Node value = Spelled(reader.Get(0, memory), own, memory.SessionZone());
  return type == own ? value : spark::CastOf(std::move(value), type);
}

// Replaces each IDENTIFIER('a.b') with the tokens of the name.
void ResolveIdentifiers(ClientContext& context, spark::Tokens& tokens,
                        const spark::ParameterSource& parameters) {
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].key != "identifier" || tokens[i + 1].key != "(") continue;
    spark::Parser parser(tokens, parameters, i + 2);
    const Node argument = parser.Expression();
    parser.Expect(")");
    const Value text = argument.kind == Kind::kLiteral ? Value(argument.text)
                                                       : Translator(context, {}).Evaluate(argument);
    spark::Tokens name = spark::Tokenize(text.ToString());
    spark::Parser path(name);
    path.Path();
    if (path.Position() + 1 != name.size() || name.back().start != name.back().end ||
        text.IsNull()) {
      spark::FailAt(argument, "PARSE_SYNTAX_ERROR", "'" + text.ToString() + "' is not a name");
    }
    name.pop_back();
    for (Token& part : name) {
      if (part.IsName()) part = {Token::kQuotedName, part.text};
      part.start = tokens[i].start;
      part.end = tokens[parser.Position() - 1].end;
    }
    const auto first = tokens.begin() + static_cast<ptrdiff_t>(i);
    tokens.insert(tokens.erase(first, tokens.begin() + static_cast<ptrdiff_t>(parser.Position())),
                  name.begin(), name.end());
  }
}

// VALUES stay a list of rows, since each goes to its column's type and may be DEFAULT.
Query RowsToInsert(Translator& translator, const Node& query) {
  const Node& body = query.children[0];
  const Node* from = body.Find(Kind::kFrom);
  if (!query.clauses.empty() || from == nullptr || body.position != spark::kNowhere ||
      from->children[0].kind != Kind::kValues || !from->children[0].clauses.empty() ||
      body.clauses.size() > 1) {
    return translator.QueryOf(query);
  }
  auto list = make_uniq<duckdb::ExpressionListRef>();
  list->alias = "rows";
  for (const Node& row : from->children[0].children) {
    Exprs& values = list->values.emplace_back();
    for (const Node& value : row.children) values.push_back(translator.Expression(value));
    if (values.size() != list->values[0].size())
      spark::FailAt(from->children[0], "INVALID_INLINE_TABLE", "The rows differ in length");
  }
  return AllOf(std::move(list));
}

// A temporary table is DuckDB's to fill, once the values have its types.
SqlStatement InsertIntoTemporary(DatabricksStatement& statement, const Node& table,
                                 const command::Insert& insert, const Node& query) {
  if (insert.overwrite || insert.replace_where || insert.by_name)
    spark::Refuse("this form of INSERT on a temporary table");
  spark::Nodes named;
  for (const std::string& column : insert.columns) named.emplace_back(Kind::kName, column);
  const Columns columns =
      statement.translator.Describe(statement.translator.QueryOf(spark::SelectFrom(named, table)));
  Query rows = statement.translator.QueryOf(query);
  if (statement.translator.Describe(rows->Copy()).size() != columns.size()) {
    spark::Fail("INSERT_COLUMN_ARITY_MISMATCH", "The table takes {} values", columns.size());
  }
  Exprs values;
  for (const NamedType& column : columns) {
    values.push_back(SparkAssignment(
        make_uniq<duckdb::PositionalReferenceExpression>(values.size() + 1), column.type));
  }
  auto result = make_uniq<duckdb::InsertStatement>();
  result->node->qualified_name = NameOf(insert.name);
  result->node->columns = duckdb::vector<Identifier>(insert.columns.begin(), insert.columns.end());
  result->node->select_statement = make_uniq<duckdb::SelectStatement>();
  result->node->select_statement->node =
      Select(std::move(values), Subquery(std::move(rows), "rows"));
  return result;
}

// PARTITION (day = 1, hour) gives values to some columns, and names others that the query has.
spark::Nodes StaticPartitions(spark::Parser& parser) {
  spark::Nodes values;
  if (!parser.Take("partition (")) return values;
  do {
    std::string name = parser.Name();
    if (parser.Take("=")) values.push_back(spark::NamedAs(std::move(name), parser.Expression()));
  } while (parser.Take(","));
  parser.Expect(")");
  return values;
}

SqlStatement Insert(DatabricksStatement& statement, std::optional<Node> with) {
  auto& [context, sql, tokens, parameters, parser, translator] = statement;
  command::Insert insert{.overwrite = parser.Take("overwrite")};
  if (!insert.overwrite) parser.Expect("into");
  parser.Take("table");
  const Node table = parser.Path();
  insert.name = table.Names();
  const spark::Nodes partitions = StaticPartitions(parser);
  if (parser.At("(") && !parser.AtQuery(1)) insert.columns = parser.Columns().Names();
  insert.by_name = parser.Take("by name");
  if (parser.Take("replace where")) {
    const size_t start = parser.Position();
    Expr condition = translator.Expression(parser.Expression());
    insert.replace_where =
        SparkCall("$source", ListOf(Constant(statement.TextFrom(start)), std::move(condition)));
  }
  Node query = parser.Query();
  parser.ExpectEnd();
  if (with) query = Node(Kind::kQuery, "", spark::NodesOf(std::move(query)));
  if (with) query.clauses.push_back(std::move(*with));

  if (!partitions.empty()) {
    if (insert.columns.empty() && !insert.by_name) {
      for (const NamedType& column :
           translator.Describe(translator.QueryOf(spark::SelectFrom({}, table)))) {
        if (!HasName(partitions, column.name, &Node::text)) insert.columns.push_back(column.name);
      }
    }
    spark::Nodes items = spark::NodesOf(Node(Kind::kStar));
    spark::Nodes tests;
    for (const Node& partition : partitions) {
      items.push_back(partition);
      insert.partition.emplace_back(partition.text, nullptr);
      if (!insert.by_name) insert.columns.push_back(partition.text);
      tests.push_back(
          spark::CallOf("<=>", spark::NodesOf(Node(Kind::kName, partition.text), partition)));
    }
    query = spark::SelectFrom(std::move(items), spark::SubqueryOf(std::move(query)));
    if (!OverwritesDynamically(context) && std::exchange(insert.overwrite, false))
      insert.replace_where = translator.Expression(spark::CallOf("and", std::move(tests)));
  }
  if (!Resolve(context, insert.name)) return InsertIntoTemporary(statement, table, insert, query);
  insert.query = insert.by_name ? translator.QueryOf(query) : RowsToInsert(translator, query);
  return command::ToStatement(std::move(insert));
}

// Nothing is cached and no statistics are kept, so these only check that the table is there.
std::optional<SqlStatement> ReadHint(DatabricksStatement& statement) {
  spark::Parser& parser = statement.parser;
  if (parser.Take("clear cache") || parser.At("uncache table if exists")) return nullptr;
  if (!spark::HasWord("cache uncache refresh analyze", parser.Peek().key)) return std::nullopt;
  const std::string verb = parser.Next().key;
  parser.Take("lazy");
  parser.Expect("table");
  statement.translator.Describe(statement.translator.QueryOf(spark::SelectFrom({}, parser.Path())));
  if (verb != "analyze") parser.ExpectEnd();
  return nullptr;
}

// EXECUTE IMMEDIATE 'sql' USING value AS name, ...
SqlStatement Immediate(DatabricksStatement& statement) {
  spark::Parser& parser = statement.parser;
  const std::string sql = statement.translator.Evaluate(parser.Expression()).ToString();
  TypedParameters values;
  for (bool more = parser.Take("using"); more; more = parser.Take(",")) {
    const Node value = parser.Expression();
    const std::string name = parser.Take("as")           ? parser.Name()
                             : value.kind == Kind::kName ? value.text
                                                         : "";
    const auto position =
        std::ranges::count_if(values,
                              [](const auto& each) { return spark::IsDigit(each.first[0]); }) +
        1;
    values[std::to_string(position)] = {statement.translator.Evaluate(value)};
    if (!name.empty()) values[name] = values[std::to_string(position)];
  }
  parser.ExpectEnd();
  const std::optional<StatementRange> range = FindDatabricksStatement(sql, 0);
  if (!range || FindDatabricksStatement(sql, range->end) ||
      spark::Tokenize(sql)[0].key == "execute") {
    spark::Fail("PARSE_SYNTAX_ERROR", "EXECUTE IMMEDIATE takes one statement of another kind");
  }
  return ReadDatabricksStatement(statement.context, sql, values);
}

SqlStatement Read(DatabricksStatement& statement) {
  spark::Parser& parser = statement.parser;
  if (parser.Take("execute immediate")) return Immediate(statement);
  if (parser.Take("explain")) {
    const bool analyze = parser.TakeOneOf("extended formatted cost codegen analyze") == "analyze";
    SqlStatement query = Selecting(statement.translator.QueryOf(parser.Query()));
    parser.ExpectEnd();
    return make_uniq<duckdb::ExplainStatement>(
        std::move(query),
        analyze ? duckdb::ExplainType::EXPLAIN_ANALYZE : duckdb::ExplainType::EXPLAIN_STANDARD);
  }
  if (parser.At("insert") || parser.At("with") || parser.At("(") || parser.AtQuery()) {
    std::optional<Node> with = parser.With();
    if (parser.Take("insert")) return Insert(statement, std::move(with));
    if (spark::HasWord("merge update delete", parser.Peek().key)) return ReadShared(statement);
    Node query = parser.Query();
    parser.ExpectEnd();
    if (with) query.clauses.insert(query.clauses.begin(), std::move(*with));
    return Selecting(statement.translator.QueryOf(query));
  }
  for (const auto read : {ReadDefinition, ReadSetting, ReadListing, ReadHint}) {
    if (std::optional<SqlStatement> result = read(statement)) return std::move(*result);
  }
  return ReadShared(statement);
}

// Shows the place of an error in the text.
template <class Work>
auto Placing(std::string_view sql, const Work& work) {
  try {
    return Translated(work);
  } catch (const spark::PlacedError& error) {
    if (error.Position() > sql.size()) throw Error(error.Kind(), "{}", error.what());
    throw Error(
        error.Kind(), "{}",
        duckdb::QueryErrorContext::Format(std::string(sql) + " ", error.what(), error.Position()));
  }
}

}  // namespace

std::string DatabricksStatement::Text(size_t first, size_t end) const {
  std::string text;
  for (size_t i = first; i < end; ++i) {
    const Token& token = tokens[i];
    if (i > first && tokens[i - 1].end < token.start)
      text += sql.substr(tokens[i - 1].end, token.start - tokens[i - 1].end);
    if (token.form == Token::kQuotedName) {
      text += "`" + duckdb::StringUtil::Replace(token.text, "`", "``") + "`";
    } else {
      text += token.key == "." ? "." : sql.substr(token.start, token.end - token.start);
    }
  }
  return text;
}

SqlStatement Selecting(Query query) {
  auto select = make_uniq<duckdb::SelectStatement>();
  select->node = std::move(query);
  return select;
}

std::vector<std::string> InCurrentSchema(ClientContext& context, std::vector<std::string> parts) {
  const std::string last = parts.back();
  parts.pop_back();
  parts = FullSchemaName(context, std::move(parts));
  parts.push_back(last);
  return parts;
}

void RegisterDatabricks(duckdb::DatabaseInstance& database) {
  RegisterSparkCalls(database);
  RegisterDatabricksGrammar(database);
  database.config.AddExtensionOption("dialect", "The kind of SQL: duckdb or databricks",
                                     LogicalType::VARCHAR, Value("duckdb"), ChangeDialect);
}

std::optional<StatementRange> FindDatabricksStatement(std::string_view sql, size_t from) {
  return Placing(sql, [&]() -> std::optional<StatementRange> {
    while (from < sql.size()) {
      const spark::Tokens tokens = spark::Tokenize(sql, from);
      if (tokens.size() > 1) return StatementRange{tokens[0].start, tokens.back().end};
      from = tokens.back().end;
    }
    return std::nullopt;
  });
}

bool EndsDatabricksStatement(std::string_view sql) {
  try {
    bool ends = false;
    for (size_t from = 0; from < sql.size();) {
      const spark::Tokens tokens = spark::Tokenize(sql, from);
      from = tokens.back().end;
      ends = from > tokens.back().start || (ends && tokens.size() == 1);
    }
    return ends;
  } catch (const Error& error) {  // a quote or a comment may go on in the next line
    return spark::ErrorClassOf(error.what()) == "INVALID_IDENTIFIER";
  }
}

SqlStatement ReadDatabricksStatement(ClientContext& context, std::string_view sql,
                                     const TypedParameters& parameters) {
  if (spark::MakeValid(sql) != sql) spark::Fail("PARSE_SYNTAX_ERROR", "The statement is not UTF-8");
  return Placing(sql, [&] {
    if (context.client_data->catalog_search_path->GetSetPaths().empty()) UseDefaultSchema(context);
    DatabricksSession::Of(context).shown_zone = EnvironmentOf(context).zone;
    const spark::ParameterSource source = [&](const std::string& key) -> std::optional<Node> {
      const auto given = parameters.find(key);
      return given == parameters.end() ? std::nullopt
                                       : std::optional(ParameterNode(context, given->second));
    };
    spark::Tokens tokens = spark::Tokenize(sql);
    ResolveIdentifiers(context, tokens, source);
    DatabricksStatement statement{context,
                                  sql,
                                  tokens,
                                  source,
                                  spark::Parser(tokens, source),
                                  Translator(context, {.origin = 0})};
    SqlStatement result = Read(statement);
    if (result && result->query.empty()) result->query = sql;
    return result;
  });
}

std::string SparkTypeName(const LogicalType& type) {
  return SparkType(type).Sql();
}

bool AddSparkText(ClientContext& context, const duckdb::Vector& values, size_t count,
                  render::TextColumn& out) {
  if (SessionState::Of(context).SqlDialect() != Dialect::kDatabricks) return false;
  const spark::Type type = SparkType(values.GetType());
  if (type.id <= spark::kLong || type == spark::kString || type == spark::kBinary) return false;
  duckdb::Vector given = duckdb::Vector::Ref(values);
  duckdb::Vector readable(DuckDbType(type, LogicalType::JSON()), count);
  duckdb::VectorOperations::Cast(context, given, readable, count);
  const VectorReader reader(readable, type);
  spark::Context memory({.zone = DatabricksSession::Of(context).shown_zone});
  const spark::Type text(spark::kString);
  for (size_t row = 0; row < count; ++row, memory.Forget()) {
    const spark::Datum value = reader.Get(row, memory);
    if (value.IsNull()) {
      out.AddNull("");
    } else if (spark::HasShortText(type)) {
      out.Add(spark::Cast(value, type, text, memory).Text());
    } else {
      out.Add(spark::ToText(value, type, memory.SessionZone()));
    }
  }
  return true;
}

}  // namespace lakelet::engine
