// The parser's hold on its tokens.

#include "spark/syntax/parser.h"

#include <algorithm>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// What may follow an expression or a relation, and so is an alias only after AS.
constexpr std::string_view kNotAliases =
    "from where group having order limit offset union except intersect minus window qualify join "
    "inner left right full cross natural semi anti on using lateral pivot unpivot sort cluster "
    "distribute tablesample when then select for with";

}  // namespace

Parser::Nesting::Nesting(Parser& parser) : parser_(parser) {
  if (parser.nesting_ == kMaxNesting) {
    parser.FailHere("FAILED_TO_PARSE_TOO_COMPLEX",
                    fmt::format("This is nested more than {} deep", kMaxNesting));
  }
  ++parser.nesting_;
}

const Token& Parser::Peek(size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::Next() {
  if (Peek().form == Token::kEnd) Reject();
  return tokens_[at_++];
}

bool Parser::At(std::string_view words) const {
  for (size_t ahead = 0;; ++ahead) {
    const std::string& key = Peek(ahead).key;
    if (key.empty() || !words.starts_with(key)) return false;
    if (words.size() == key.size()) return true;
    if (words[key.size()] != ' ') return false;
    words.remove_prefix(key.size() + 1);
  }
}

bool Parser::Take(std::string_view words) {
  if (!At(words)) return false;
  at_ += 1 + std::ranges::count(words, ' ');
  return true;
}

void Parser::Expect(std::string_view words) {
  if (!Take(words)) Reject(Upper(words));
}

void Parser::ExpectEnd() const {
  if (Peek().form != Token::kEnd) Reject();
}

std::string Parser::TakeOneOf(std::string_view choices) {
  return HasWord(choices, Peek().key) ? Next().key : "";
}

std::string Parser::Name() {
  if (!Peek().IsName()) Reject("a name");
  return Next().text;
}

Node Parser::Path() {
  Node path(Kind::kTable, "", {}, Peek().start);
  do {
    path.children.emplace_back(Kind::kName, Name());
  } while (Take("."));
  return path;
}

Node Parser::Columns() {
  Expect("(");
  Node columns(Kind::kColumns, "", List([&] { return Node(Kind::kName, Name()); }));
  Expect(")");
  return columns;
}

std::string Parser::Text() {
  if (At(":") || At("?")) return Parameter().text;
  if (Peek().form != Token::kText) Reject("a string");
  std::string text;
  while (Peek().form == Token::kText) text += Next().text;
  return text;
}

Nodes Parser::List(const std::function<Node()>& item) {
  Nodes items;
  do {
    items.push_back(item());
  } while (Take(","));
  return items;
}

Nodes Parser::Expressions() {
  return List([&] { return Expression(); });
}

Nodes Parser::Tuple() {
  Node value = Expression();
  return value.IsCall("$row") ? std::move(value.children) : NodesOf(std::move(value));
}

std::optional<std::string> Parser::Alias() {
  if (Take("as") || (Peek().IsName() && !HasWord(kNotAliases, Peek().key))) return Name();
  return std::nullopt;
}

void Parser::Reject(std::string_view expected) const {
  const std::string found =
      Peek().form == Token::kEnd ? "the end of the statement" : "'" + Peek().text + "'";
  FailHere("PARSE_SYNTAX_ERROR", fmt::format("Syntax error at {}{}{}", found,
                                             expected.empty() ? "" : ": expected ", expected));
}

void Parser::FailHere(std::string_view error_class, std::string_view message) const {
  throw PlacedError(Classified(error_class, message), Peek().start);
}

Node ParseExpression(std::string_view sql, bool macro) {
  const Tokens tokens = Tokenize(sql, 0, macro);
  Parser parser(tokens);
  Node expression = parser.Expression();
  parser.ExpectEnd();
  expression.Walk([](Node& node) {
    node.position = kNowhere;
    return true;
  });
  return expression;
}

Type ParseType(std::string_view sql) {
  const Tokens tokens = Tokenize(sql);
  Parser parser(tokens);
  Type type = parser.DataType();
  parser.ExpectEnd();
  return type;
}

Type ParseSchema(std::string_view sql) {
  const Tokens tokens = Tokenize(sql);
  Parser parser(tokens);
  const bool listed =
      (parser.Peek(1).IsName() || parser.Peek(1).key == ":") && !parser.At("interval");
  Type type = listed ? Type::Struct(parser.Fields()) : parser.DataType();
  parser.ExpectEnd();
  return type;
}

}  // namespace lakelet::spark
