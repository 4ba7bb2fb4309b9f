// CREATE VIEW, CREATE FUNCTION and DROP FUNCTION.

#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "engine/databricks/dialect.h"
#include "engine/databricks/session.h"
#include "engine/databricks/statement.h"
#include "engine/delta/lakehouse.h"
#include "spark/errors.h"
#include "spark/functions/function.h"

namespace lakelet::engine {
namespace {

using duckdb::OnCreateConflict;
using spark::Kind;
using spark::Parser;

// CREATE [OR REPLACE] [TEMPORARY] VIEW [IF NOT EXISTS] name, or the same of a function.
struct Head {
  explicit Head(Parser& parser) {
    parser.Expect("create");
    replace = parser.Take("or replace");
    if (parser.At("global")) spark::Refuse("global temporary views");
    temporary = !parser.TakeOneOf("temporary temp").empty();
    parser.Next();
    optional = parser.Take("if not exists");
    name = parser.Path().Names();
    if (temporary && name.size() > 1)
      spark::Fail("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary name has one part");
  }

  bool replace;
  bool temporary;
  bool optional;
  std::vector<std::string> name;
};

// A stored definition is read again later, when no parameter has a value.
void RefuseParameters(const DatabricksStatement& statement) {
  Parser parser(statement.tokens, nullptr, statement.parser.Position());
  parser.AtQuery() ? parser.Query() : parser.Expression();
}

// Reads up to the query.
duckdb::unique_ptr<duckdb::CreateViewInfo> ViewInfo(Parser& parser, const Head& head) {
  auto view = make_uniq<duckdb::CreateViewInfo>(NameOf(head.name));
  view->temporary = head.temporary;
  view->on_conflict = head.replace    ? OnCreateConflict::REPLACE_ON_CONFLICT
                      : head.optional ? OnCreateConflict::IGNORE_ON_CONFLICT
                                      : OnCreateConflict::ERROR_ON_CONFLICT;
  for (bool more = parser.Take("("); more; more = parser.Take(",")) {
    view->aliases.emplace_back(parser.Name());
    if (parser.Take("comment")) parser.Text();
  }
  if (!view->aliases.empty()) parser.Expect(")");
  while (!parser.Take("as")) {
    if (parser.Take("comment")) {
      view->comment = parser.Text();
    } else if (parser.Take("with schema")) {
      parser.Take("type");
      parser.Next();
    } else {
      parser.Expect("tblproperties (");
      while (!parser.Take(")")) parser.Next();
    }
  }
  view->query = make_uniq<duckdb::SelectStatement>();
  return view;
}

SqlStatement Creating(duckdb::unique_ptr<duckdb::CreateViewInfo> view) {
  auto create = make_uniq<duckdb::CreateStatement>();
  create->info = std::move(view);
  return create;
}

// The catalog keeps the statement as it was written, after a USE if it was run in another schema.
SqlStatement CreateView(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  const Head head(parser);
  auto view = ViewInfo(parser, head);
  if (!head.temporary) RefuseParameters(statement);
  const Node query = parser.Query();
  parser.ExpectEnd();
  const Columns columns = statement.translator.Describe(statement.translator.QueryOf(query));
  if (!view->aliases.empty() && view->aliases.size() != columns.size()) {
    spark::Fail("CREATE_VIEW_COLUMN_ARITY_MISMATCH", "The query gives {} columns", columns.size());
  }
  view->query->node = Translator(statement.context, {}).QueryOf(query);
  if (!head.temporary) {
    const catalog::Name schema = FullSchemaName(statement.context, {});
    Translator stored(statement.context, {.schema = schema});
    try {
      stored.Describe(stored.QueryOf(query));
    } catch (const Error&) {
      spark::Fail("INVALID_TEMP_OBJ_REFERENCE",
                  "A stored view cannot use a temporary view, function or variable");
    }
    const bool at_home =
        std::ranges::mismatch(schema, InCurrentSchema(statement.context, head.name)).in1 ==
        schema.end();
    view->sql = (at_home ? ""
                         : fmt::format("USE {}.{};\n", spark::QuotedName(schema[0]),
                                       spark::QuotedName(schema[1]))) +
                statement.TextFrom(0);
    view->tags["dialect"] = kDatabricksName;
  }
  return Creating(std::move(view));
}

catalog::Routine ReadRoutine(DatabricksStatement& statement, std::string& comment) {
  Parser& parser = statement.parser;
  const auto text_of = [&](const std::function<void()>& read) {
    const size_t start = parser.Position();
    read();
    return statement.TextFrom(start);
  };
  catalog::Routine routine;
  parser.Expect("(");
  for (bool more = !parser.At(")"); more; more = parser.Take(",")) {
    auto& parameter = routine.parameters.emplace_back();
    parameter.name = parser.Name();
    parameter.type = parser.DataType().Sql();
    if (parser.Take("default")) parameter.default_value = text_of([&] { parser.Expression(); });
    if (parser.Take("comment")) parser.Text();
  }
  parser.Expect(")");
  while (!parser.Take("return")) {
    if (parser.Take("returns")) {
      routine.returns = text_of([&] {
        if (!parser.Take("table")) {
          parser.DataType();
        } else if (parser.Take("(")) {
          parser.Fields();
          parser.Expect(")");
        }
      });
    } else if (parser.Take("comment")) {
      comment = parser.Text();
    } else if (parser.At("language python")) {
      spark::Refuse("functions in Python");
    } else if (parser.TakeOneOf("language sql not deterministic contains reads data").empty()) {
      parser.Reject("RETURN");
    }
  }
  RefuseParameters(statement);
  routine.body = text_of([&] { parser.AtQuery() ? parser.Query() : parser.Expression(); });
  parser.ExpectEnd();
  return routine;
}

// Binds a call with NULLs, so that a fault in the body shows now.
void CheckRoutine(DatabricksStatement& statement, const std::string& name,
                  const catalog::Routine& routine) {
  auto& functions = DatabricksSession::Of(statement.context).functions;
  const std::string trial = "lakelet:trial." + name;
  functions[trial] = routine;
  const std::unique_ptr<const std::string, std::function<void(const std::string*)>> forget(
      &trial, [&](const std::string* key) { functions.erase(*key); });
  const Node call = spark::CallOf(
      trial, spark::Nodes(routine.parameters.size(), spark::Literal("", spark::kVoid)));
  Translator translator(statement.context, {});
  const bool table = spark::Lower(routine.returns).starts_with("table");
  translator.Describe(
      translator.QueryOf(table ? spark::SelectFrom({}, call) : Node(Kind::kSelect, "", {call})));
}

SqlStatement CreateFunction(DatabricksStatement& statement) {
  ClientContext& context = statement.context;
  const Head head(statement.parser);
  const std::string name = spark::Lower(head.name.back());
  std::string comment;
  const catalog::Routine routine = ReadRoutine(statement, comment);
  if (head.temporary && !spark::FindFunction(name).empty())
    spark::Refuse("a temporary function with the name of a built-in one");
  CheckRoutine(statement, name, routine);
  bool created = false;
  if (head.temporary) {
    auto& functions = DatabricksSession::Of(context).functions;
    created = head.replace ? functions.insert_or_assign(name, routine).first != functions.end()
                           : functions.emplace(name, routine).second;
  } else {
    Lakehouse& lakehouse = Lakehouse::Of(context);
    catalog::Entry entry =
        lakehouse.Names().NewEntry(InCurrentSchema(context, head.name), catalog::Kind::kFunction);
    entry.definition = catalog::RoutineText(routine);
    entry.dialect = kDatabricksName;
    entry.comment = comment;
    created = lakehouse.WritableNames(context).Create(entry, head.replace);
  }
  if (!created && !head.optional)
    spark::Fail("ROUTINE_ALREADY_EXISTS", "There is a function `{}` already", name);
  return nullptr;
}

SqlStatement DropFunction(DatabricksStatement& statement, bool temporary) {
  const bool optional = statement.parser.Take("if exists");
  const std::vector<std::string> name = statement.parser.Path().Names();
  statement.parser.ExpectEnd();
  if (name.size() == 1 &&
      DatabricksSession::Of(statement.context).functions.erase(spark::Lower(name[0])) > 0)
    return nullptr;
  catalog::Catalog& names = Lakehouse::Of(statement.context).Names();
  const catalog::Name full = InCurrentSchema(statement.context, name);
  if (!temporary && names.Find(full, catalog::Space::kFunctions)) {
    names.Drop(full, /*cascade=*/false, catalog::Space::kFunctions);
  } else if (!optional) {
    spark::Fail("ROUTINE_NOT_FOUND", "There is no function `{}`", name.back());
  }
  return nullptr;
}

}  // namespace

std::optional<SqlStatement> ReadDefinition(DatabricksStatement& statement) {
  Parser& parser = statement.parser;
  if (parser.Take("drop function")) return DropFunction(statement, false);
  if (parser.Take("drop temporary function")) return DropFunction(statement, true);
  if (!parser.At("create")) return std::nullopt;
  size_t ahead = 1;
  while (spark::HasWord("or replace global temporary temp", parser.Peek(ahead).key)) ++ahead;
  if (parser.Peek(ahead).key == "view") return CreateView(statement);
  if (parser.Peek(ahead).key == "function") return CreateFunction(statement);
  return std::nullopt;
}

SqlStatement ReadDatabricksView(ClientContext& context, const catalog::Entry& view) {
  catalog::Name schema(view.name.begin(), view.name.end() - 1);
  spark::Tokens tokens = spark::Tokenize(view.definition);
  if (Parser use(tokens); use.Take("use")) {
    schema = use.Path().Names();
    tokens = spark::Tokenize(view.definition, tokens.back().end);
  }
  Parser parser(tokens);
  const Head head(parser);
  auto info = ViewInfo(parser, head);
  info->query->node = Translator(context, {.schema = schema}).QueryOf(parser.Query());
  return Creating(std::move(info));
}

}  // namespace lakelet::engine
