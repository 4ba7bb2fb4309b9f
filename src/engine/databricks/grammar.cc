// The statements that both dialects have are rules of DuckDB's grammar. In this dialect the rules
// for an expression, a type, a relation and a query hand over to Spark's parser.

#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/peg/dialect_extension.hpp>
#include <duckdb/parser/peg/matcher.hpp>
#include <duckdb/parser/query_node/update_query_node.hpp>
#include <duckdb/parser/statement/update_statement.hpp>

#include "engine/databricks/binding.h"
#include "engine/databricks/statement.h"
#include "engine/databricks/values.h"
#include "engine/delta/lakehouse.h"
#include "engine/dialect/dialect.h"
#include "engine/dialect/syntax.h"
#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Token;

constexpr const char* kGrammarName = "lakelet_databricks";

// A compiled grammar serves all sessions, so its matchers find their statement here.
struct Reading {
  DatabricksStatement& statement;
  std::vector<std::pair<Node, std::string>> parts;  // each with its text
  std::optional<spark::PlacedError> furthest;
};
thread_local Reading* reading = nullptr;

using Read = Node (*)(spark::Parser&);

// Its match is the number of the part that was read.
class SparkMatcher final : public duckdb::AtomicMatcher {
 public:
  explicit SparkMatcher(Read read) : AtomicMatcher(duckdb::MatcherType::CUSTOM), read_(read) {}

  duckdb::MatcherResult MatchAtomic(duckdb::MatchState& state) const override {
    if (reading == nullptr || state.token_iterator.AtEnd()) return duckdb::MatcherResult::Failure();
    DatabricksStatement& statement = reading->statement;
    const size_t first = state.token_iterator.Position();
    spark::Parser parser(statement.tokens, statement.parameters, first);
    const size_t start = statement.tokens[first].start;
    try {
      Node part = read_(parser);
      reading->parts.emplace_back(std::move(part), statement.Text(first, parser.Position()));
    } catch (const spark::PlacedError& error) {
      if (!reading->furthest || error.Position() >= reading->furthest->Position())
        reading->furthest = error;
      return duckdb::MatcherResult::Failure();
    }
    state.token_iterator.SetPosition(parser.Position());
    state.UpdateMaxTokenIndex();
    return state.AllocateParseResult<duckdb::NumberParseResult>(
        std::to_string(reading->parts.size() - 1), start);
  }

  duckdb::SuggestionType AddSuggestionInternal(duckdb::MatchState& /*state*/) const override {
    return duckdb::SuggestionType::MANDATORY;
  }
  std::string ToString() const override { return "SPARK"; }

 private:
  Read read_;
};

template <class T>
void HandOver(duckdb::ParsedGrammar& grammar, const std::string& rule, Read read,
              T (*build)(Translator&, const Node&, const std::string&)) {
  const std::string terminal = "Spark" + rule;
  grammar.AddRule(terminal + " <- Identifier");
  grammar.AddTerminalRuleOverride(
      terminal, [read](const duckdb::PEGKeywordHelper&) -> duckdb::unique_ptr<duckdb::Matcher> {
        return make_uniq<SparkMatcher>(read);
      });
  grammar.ReplaceRule(rule + " <- " + terminal, Builder<T>([build](const Syntax& match) {
                        const auto& [node, text] = reading->parts.at(std::stoul(match.Word()));
                        return build(reading->statement.translator, node, text);
                      }));
}

// It keeps its text, which a table stores if it is a constraint or a default.
Expr BuildExpression(Translator& translator, const Node& node, const std::string& text) {
  Expr expression = translator.Expression(node);
  if (expression->GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return expression;
  return SparkCall("$source", ListOf(Constant(text), std::move(expression)));
}

// VARCHAR(n) and CHAR(n) are told by their alias.
LogicalType BuildType(Translator& /*translator*/, const Node& node, const std::string& /*text*/) {
  const LogicalType type = DuckDbType(node.type, LogicalType::VARIANT());
  if (node.type.length < 0)
    spark::Refuse("CHAR(n) columns, which are padded with spaces. Use STRING or VARCHAR(n)");
  return node.type.length == 0 ? type
                               : type.WithAlias(fmt::format("varchar({})", node.type.length));
}

duckdb::unique_ptr<duckdb::SelectStatement> BuildQuery(Translator& translator, const Node& node,
                                                       const std::string& /*text*/) {
  auto select = make_uniq<duckdb::SelectStatement>();
  select->node = translator.QueryOf(node);
  return select;
}

class DatabricksGrammar final : public duckdb::DialectExtension {
 public:
  DatabricksGrammar() : DialectExtension(kGrammarName) {}

  void ApplyGrammarChanges(duckdb::GrammarChangesInput& input) override {
    duckdb::ParsedGrammar& grammar = input.parsed_grammar;
    AddLakeletStatements(grammar);
    const Read expression = [](spark::Parser& parser) { return parser.Expression(); };
    HandOver<Expr>(grammar, "Expression", expression, BuildExpression);
    HandOver<Expr>(grammar, "ColumnDefaultExpr", expression, BuildExpression);
    HandOver<LogicalType>(
        grammar, "Type",
        [](spark::Parser& parser) { return spark::Literal("", parser.DataType()); }, BuildType);
    HandOver(
        grammar, "SelectStatementInternal", [](spark::Parser& parser) { return parser.Query(); },
        BuildQuery);
    HandOver<Relation>(
        grammar, "TableRef", [](spark::Parser& parser) { return parser.Relation(); },
        [](Translator& translator, const Node& node, const std::string&) {
          return translator.RelationOf(node);
        });
    grammar.AddRule(
        "SparkListing <- DescribeStatement", Builder<SqlStatement>([](const Syntax& syntax) {
          return syntax.Get("DescribeStatement").As<duckdb::unique_ptr<duckdb::SelectStatement>>();
        }));
    grammar.AddChoice("Statement", "SparkListing");

    // Keys are only information, which is not kept.
    AddParts(grammar, R"(
      SparkKey <- DeltaConstraintName? (SparkPrimaryKey / SparkForeignKey) SparkKeyOption*
      SparkPrimaryKey <- (('PRIMARY' 'KEY') / 'UNIQUE') Parens(List(ReservedIdentifier))?
      SparkForeignKey <- ('FOREIGN' 'KEY' Parens(List(ReservedIdentifier))?)? 'REFERENCES' SparkKeyName Parens(List(ReservedIdentifier))?
      SparkTableKey <- DeltaConstraintName? (SparkTablePrimaryKey / SparkTableForeignKey) SparkKeyOption*
      SparkTablePrimaryKey <- (('PRIMARY' 'KEY') / 'UNIQUE') Parens(List(ReservedIdentifier))
      SparkTableForeignKey <- 'FOREIGN' 'KEY' Parens(List(ReservedIdentifier))? SparkForeignKey
      SparkKeyName <- ReservedIdentifier ('.' ReservedIdentifier)*
      SparkKeyOption <- 'RELY' / 'NORELY' / ('NOT' 'ENFORCED'))");
    AddCommand(
        grammar, "SparkAddKey <- 'ALTER' 'TABLE' DeltaName 'ADD' SparkKey",
        [](const Syntax& syntax) { return command::AlterTable{.name = TableNameIn(syntax)}; });
    grammar.PrependChoice("DeltaElement", "SparkTableKey");
    grammar.PrependChoice("DeltaColumnOption", "SparkKey");
  }
};

duckdb::MatcherToken ToMatcherToken(const Token& token) {
  using duckdb::TokenType;
  const auto quoted = [&](const std::string& quote) {
    return quote + duckdb::StringUtil::Replace(token.text, quote, quote + quote) + quote;
  };
  switch (token.form) {
    case Token::kEnd:
      return {"", token.start, TokenType::END_OF_INPUT};
    case Token::kWord:
      return {token.text, token.start, TokenType::IDENTIFIER};
    case Token::kQuotedName:
      return {quoted("\""), token.start, TokenType::IDENTIFIER};
    case Token::kText:
      return {quoted("'"), token.start, TokenType::STRING_LITERAL};
    case Token::kNumber:
      return {token.text, token.start, TokenType::NUMBER_LITERAL};
    default:
      return {token.key, token.start, TokenType::OPERATOR};
  }
}

// The table that an UPDATE, a DELETE or a MERGE changes, whose columns hide variables.
Relation TargetOf(const spark::Tokens& tokens) {
  spark::Parser parser(tokens);
  if (!parser.Take("update") && !parser.Take("delete from") && !parser.Take("merge into"))
    return nullptr;
  auto table = make_uniq<duckdb::BaseTableRef>();
  table->SetQualifiedName(NameOf(parser.Path().Names()));
  return table;
}

// DuckDB would cast the new values of a temporary table in its own way.
void CastAssignments(DatabricksStatement& statement, duckdb::UpdateQueryNode& update) {
  if (Resolve(statement.context,
              PartsOf(update.table->Cast<duckdb::BaseTableRef>().GetQualifiedName())))
    return;
  for (const NamedType& column : statement.translator.Describe(AllOf(update.table->Copy()))) {
    for (size_t i = 0; i < update.set_info->columns.size(); ++i) {
      Expr& value = update.set_info->expressions[i];
      if (update.set_info->columns[i] == column.name)
        value = SparkAssignment(std::move(value), column.type);
    }
  }
}

}  // namespace

void RegisterDatabricksGrammar(duckdb::DatabaseInstance& database) {
  duckdb::DialectExtension::Register(database.config, duckdb::make_shared_ptr<DatabricksGrammar>());
}

SqlStatement ReadShared(DatabricksStatement& statement) {
  duckdb::vector<duckdb::MatcherToken> tokens;
  for (const Token& token : statement.tokens) tokens.push_back(ToMatcherToken(token));
  duckdb::TokenIterator iterator(tokens);
  std::optional<std::string> name = kGrammarName;
  statement.context.config.current_dialect.swap(name);
  duckdb::Parser parser(statement.context);
  statement.context.config.current_dialect.swap(name);
  statement.translator.BeginStatementScope(TargetOf(statement.tokens));

  Reading state{statement};
  const std::unique_ptr<Reading, void (*)(Reading*)> active(reading = &state,
                                                            [](Reading*) { reading = nullptr; });
  try {
    SqlStatement result = parser.ParseTopLevelStatement(iterator);
    if (result->type == duckdb::StatementType::UPDATE_STATEMENT)
      CastAssignments(statement, *result->Cast<duckdb::UpdateStatement>().node);
    return result;
  } catch (const duckdb::ParserException& exception) {
    const duckdb::ErrorData error(exception);
    const auto place = error.ExtraInfo().find("position");
    const size_t position =
        place == error.ExtraInfo().end() ? spark::kNowhere : std::stoul(place->second);
    if (state.furthest && state.furthest->Position() >= position)
      throw *state.furthest;  // NOLINT(misc-throw-by-value-catch-by-reference)
    throw spark::PlacedError(spark::Classified("PARSE_SYNTAX_ERROR", error.RawMessage()), position);
  }
}

}  // namespace lakelet::engine
