// Translates calls of functions that users have written in SQL.

#include <algorithm>

#include "engine/databricks/session.h"
#include "engine/databricks/translator.h"
#include "engine/delta/lakehouse.h"
#include "spark/errors.h"
#include "spark/functions/expansion.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Kind;
using spark::Nodes;
using spark::NodesOf;

constexpr int kMaxDepth = 32;

bool ReturnsTable(const catalog::Routine& routine) {
  return spark::Tokenize(routine.returns)[0].key == "table";
}

// The value of each parameter, under its name.
Nodes Arguments(const Node& call, const catalog::Routine& routine) {
  Nodes values;
  size_t taken = 0;
  for (const auto& parameter : routine.parameters) {
    auto given = std::ranges::find_if(call.children, [&](const Node& argument) {
      return argument.kind == Kind::kArgument && spark::SameWord(argument.text, parameter.name);
    });
    if (values.size() < call.children.size() &&
        call.children[values.size()].kind != Kind::kArgument) {
      given = call.children.begin() + std::ssize(values);
    }
    if (given == call.children.end() && parameter.default_value.empty()) {
      spark::FailAt(call, "REQUIRED_PARAMETER_NOT_FOUND",
                    fmt::format("`{}` needs a value for `{}`", call.text, parameter.name));
    }
    taken += given != call.children.end() ? 1 : 0;
    Node value = given == call.children.end()     ? spark::ParseExpression(parameter.default_value)
                 : given->kind == Kind::kArgument ? given->children[0]
                                                  : *given;
    values.push_back(spark::NamedAs(
        parameter.name, spark::CastOf(std::move(value), spark::ParseType(parameter.type))));
  }
  if (taken != call.children.size())
    spark::FailAt(call, "WRONG_NUM_ARGS",
                  fmt::format("`{}` has {} parameters", call.text, values.size()));
  return values;
}

// The body as an expression, which may be a subquery.
Node Body(const Node& call, const catalog::Routine& routine) {
  const spark::Tokens tokens = spark::Tokenize(routine.body);
  Node body = spark::ParseExpression(spark::Parser(tokens).AtQuery() ? "(" + routine.body + "\n)"
                                                                     : routine.body);
  const std::string_view name = spark::Split(call.text, ".").back();
  body.Walk([&](Node& node) {
    if (const auto parts = spark::DottedName(node);
        parts.size() == 2 && spark::SameWord(parts[0], name))
      node = Node(Kind::kName, parts[1]);
    return true;
  });
  return body;
}

// One row of the arguments. A query beside it sees them as outer columns, which its own hide.
Node ArgumentRow(Nodes arguments) {
  if (arguments.empty()) arguments.push_back(spark::NamedAs("lakelet:none", spark::Literal("")));
  Nodes names;
  for (Node& argument : arguments)
    names.emplace_back(Kind::kName, std::exchange(argument.text, "lakelet:" + argument.text));
  Node row = spark::SubqueryOf(Node(Kind::kSelect, "", std::move(arguments)), "lakelet:arguments");
  row.clauses[0].children = std::move(names);
  return row;
}

}  // namespace

std::optional<catalog::Routine> Translator::FindRoutine(const std::string& name) {
  if (name.starts_with("duckdb.")) return std::nullopt;
  if (routines_ > kMaxDepth)
    spark::Fail("CYCLIC_FUNCTION_REFERENCE", "The function `{}` calls itself", name);
  const auto& temporary = DatabricksSession::Of(Context()).functions;
  if (options_.schema.empty() && temporary.contains(name)) return temporary.at(name);
  const std::vector<std::string_view> parts = spark::Split(name, ".");
  if (parts.size() > 3) return std::nullopt;
  catalog::Name full = options_.schema.empty() ? FullSchemaName(Context(), {}) : options_.schema;
  full.resize(3 - parts.size());
  full.insert(full.end(), parts.begin(), parts.end());
  const auto entry = Lakehouse::Of(Context()).Names().Find(full, catalog::Space::kFunctions);
  return entry ? std::optional(catalog::ParseRoutine(entry->definition)) : std::nullopt;
}

Expr Translator::RoutineCall(const Node& call, const catalog::Routine& routine) {
  if (ReturnsTable(routine))
    spark::FailAt(call, "NOT_A_SCALAR_FUNCTION",
                  "`" + call.text + "` gives a table, so it follows FROM");
  Node body = Body(call, routine);
  Nodes arguments = Arguments(call, routine);
  const auto needs_row = [](const Node& node) { return node.kind == Kind::kSubquery; };
  if (body.Any(needs_row)) {
    body = spark::SubqueryOf(
        spark::SelectFrom(NodesOf(std::move(body)), ArgumentRow(std::move(arguments))));
  } else {
    // In two steps, since an argument may use a column that is named like another parameter.
    for (const Node& argument : arguments)
      spark::Substitute(body, argument.text, Node(Kind::kName, "lakelet:" + argument.text));
    for (const Node& argument : arguments)
      spark::Substitute(body, "lakelet:" + argument.text, argument);
  }
  ++routines_;
  Expr result = Expression(
      routine.returns.empty() ? body : spark::CastOf(body, spark::ParseType(routine.returns)));
  --routines_;
  return result;
}

Query Translator::RoutineQuery(const Node& call, const catalog::Routine& routine) {
  Node rows = Body(call, routine);
  if (!ReturnsTable(routine) || rows.kind != Kind::kSubquery)
    spark::FailAt(call, "NOT_A_TABLE_FUNCTION", "`" + call.text + "` does not give a table");
  Node& alias = rows.clauses.emplace_back(Kind::kAlias, "lakelet:rows");
  Nodes items;
  const spark::Tokens tokens = spark::Tokenize(routine.returns);
  if (spark::Parser parser(tokens); parser.Take("table (")) {
    for (const auto& [name, type] : parser.Fields()) {
      alias.children.emplace_back(Kind::kName, name);
      items.push_back(spark::NamedAs(
          name,
          spark::CastOf(Node(Kind::kField, name, NodesOf(Node(Kind::kName, alias.text))), type)));
    }
  } else {
    items.emplace_back(Kind::kStar, "", NodesOf(Node(Kind::kName, alias.text)));
  }
  ++routines_;
  Query query = QueryOf(spark::SelectFrom(
      std::move(items),
      Node(Kind::kJoin, "inner", NodesOf(ArgumentRow(Arguments(call, routine)), std::move(rows)))));
  --routines_;
  return query;
}

}  // namespace lakelet::engine
