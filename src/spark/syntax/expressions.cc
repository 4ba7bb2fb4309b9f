// Operators, from the loosest to the tightest, and what they apply to.

#include <array>

#include "spark/errors.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr auto kLevels = std::to_array<std::string_view>(
    {"= == <> != < <= > >= <=> !< !>", "|", "^", "&", "<< >> >>>", "+ - ||", "* / % div"});

// Operators that are another's second spelling.
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, const char*>>(
    {{"== <> !=", "="}, {"!<", ">="}, {"!>", "<="}, {"||", "concat"}});

Node NotIf(bool negated, Node value) {
  const size_t position = value.position;
  return negated ? CallOf("not", NodesOf(std::move(value)), position) : std::move(value);
}

}  // namespace

Node Parser::Expression() {
  const Nesting nesting(*this);
  size_t arrow = 1;
  if (At("(")) {
    while (Peek(arrow).IsName() && Peek(arrow + 1).key == ",") arrow += 2;
    arrow += 2;
  }
  if (Peek(arrow).key != "->") return Logic("or");
  Nodes parameters = At("(") ? Columns().children : NodesOf(Node(Kind::kName, Name()));
  const size_t position = Next().start;
  Node lambda(Kind::kLambda, "", NodesOf(Expression()), position);
  lambda.clauses = std::move(parameters);
  return lambda;
}

Node Parser::Logic(const char* word) {
  const size_t position = Peek().start;
  Nodes terms;
  do {
    terms.push_back(word[0] == 'o' ? Logic("and") : Negation());
  } while (Take(word));
  return terms.size() == 1 ? std::move(terms[0]) : CallOf(word, std::move(terms), position);
}

Node Parser::Negation() {
  if (TakeOneOf("not !").empty()) return Predicate();
  const Nesting nesting(*this);
  return NotIf(true, Negation());
}

Node Parser::Predicate() {
  constexpr std::string_view kWords = "between in like ilike rlike regexp";
  Node value = Binary(0);
  if (Take("is")) return Test(std::move(value));
  const bool negated = HasWord(kWords, Peek(1).key) && !TakeOneOf("not !").empty();
  const size_t position = Peek().start;
  const std::string word = TakeOneOf(kWords);
  if (word.empty()) return value;
  if (word == "in") return NotIf(negated, Membership(std::move(value)));
  if (word != "between") return Match(word == "regexp" ? "rlike" : word, std::move(value), negated);
  Node lower = Binary(0);
  Expect("and");
  return NotIf(negated,
               CallOf(word, NodesOf(std::move(value), std::move(lower), Binary(0)), position));
}

Node Parser::Test(Node value) {
  const size_t position = Peek().start;
  const bool negated = !TakeOneOf("not !").empty();
  if (Take("null"))
    return CallOf(negated ? "isnotnull" : "isnull", NodesOf(std::move(value)), position);
  if (Take("unknown")) {
    return CallOf(negated ? "$known" : "$unknown", NodesOf(std::move(value)), position);
  }
  const bool distinct = Take("distinct from");
  if (!distinct && !At("true") && !At("false")) Reject("NULL, TRUE, FALSE or DISTINCT FROM");
  Node other = distinct ? Binary(0) : *Constant();
  return NotIf(negated != distinct,
               CallOf("<=>", NodesOf(std::move(value), std::move(other)), position));
}

Node Parser::Membership(Node value) {
  const size_t position = Peek().start;
  Expect("(");
  const bool query = AtQuery();
  Nodes parts = query ? NodesOf(Query()) : Expressions();
  Expect(")");
  parts.insert(query ? parts.end() : parts.begin(), std::move(value));
  return Node(query ? Kind::kSubquery : Kind::kCall, "in", std::move(parts), position);
}

Node Parser::Match(const std::string& name, Node value, bool negated) {
  const size_t position = Peek().start;
  const std::string quantifier =
      name != "rlike" && Peek(1).key == "(" ? TakeOneOf("any some all") : "";
  if (quantifier.empty()) {
    Nodes arguments = NodesOf(std::move(value), Binary(0));
    if (Take("escape")) arguments.push_back(Literal(Text()));
    return NotIf(negated, CallOf(name, std::move(arguments), position));
  }
  Nodes tests = Tuple();
  for (Node& test : tests) test = NotIf(negated, CallOf(name, NodesOf(value, test), position));
  const bool all = quantifier == "all";
  const std::string label = fmt::format("{}like{}", negated ? "not" : "", all ? "all" : "any");
  return CallOf("$labelled",
                NodesOf(Literal(label), value, CallOf(all ? "and" : "or", std::move(tests))));
}

std::string Parser::Operator(size_t level) {
  std::string symbol = Peek().key;
  while (symbol.starts_with('>') && Peek(symbol.size()).key == ">" && symbol != ">=" &&
         Peek(symbol.size()).start == Peek().start + symbol.size()) {
    symbol += '>';
  }
  if (!HasWord(kLevels[level], symbol)) return "";
  at_ += symbol.starts_with(">>") ? symbol.size() : 1;
  return symbol;
}

Node Parser::Binary(size_t level) {
  if (level == kLevels.size()) return Unary();
  Node left = Binary(level + 1);
  while (true) {
    const size_t position = Peek().start;
    std::string name = Operator(level);
    if (name.empty()) return left;
    const bool negated = name == "<>" || name == "!=";
    for (const auto& [others, usual] : kSpellings) name = HasWord(others, name) ? usual : name;
    left = NotIf(negated, CallOf(name, NodesOf(std::move(left), Binary(level + 1)), position));
  }
}

Node Parser::Unary() {
  const size_t position = Peek().start;
  const std::string sign = TakeOneOf("- + ~");
  if (sign.empty()) return Postfix(Primary());
  if (sign == "-" && Peek().form == Token::kNumber) return Postfix(Number(true));
  const Nesting nesting(*this);
  return CallOf(sign == "-"   ? "$minus"
                : sign == "+" ? "positive"
                              : sign,
                NodesOf(Unary()), position);
}

Node Parser::Postfix(Node value) {
  while (true) {
    const size_t position = Peek().start;
    if (Take("[")) {
      value = CallOf("[]", NodesOf(std::move(value), Expression()), position);
      Expect("]");
    } else if (Take(".")) {
      const size_t start = value.position;
      value = Node(Kind::kField, Name(), NodesOf(std::move(value)), start);
    } else if (Take("::")) {
      value = CastOf(std::move(value), DataType());
    } else if (Take("? ::")) {
      value = CastOf(std::move(value), DataType());
      value.text = "try_cast";
    } else if (Take(":")) {
      value = JsonPath(std::move(value));
    } else if (At("collate")) {
      Refuse("collations");
    } else {
      return value;
    }
  }
}

// a.b[0]['c'][*] becomes a step each. A name in brackets is the only kind whose case counts.
Node Parser::JsonPath(Node value) {
  const size_t position = Peek().start;
  Nodes arguments = NodesOf(std::move(value));
  std::string last_name;
  while (arguments.size() == 1 || At("[") || At(".")) {
    std::string step;
    if (Take("[")) {
      if (Peek().form == Token::kText) last_name = Peek().text;
      step = Peek().form == Token::kText ? "'" + Text()
             : Take("*")                 ? "*"
                                         : "#" + std::to_string(Size());
      Expect("]");
    } else {
      Take(".");
      step = "." + (last_name = Name());
    }
    arguments.push_back(Literal(step));
  }
  Node path = CallOf("$path", std::move(arguments), position);
  return last_name.empty() ? std::move(path) : NamedAs(last_name, std::move(path));
}

Node Parser::Primary() {
  const size_t position = Peek().start;
  if (At("(")) return Bracketed();
  if (Take("*")) return Star({});
  if (in_table_call_ && (At("[") || At("{") || At("map {"))) return Collection();
  if (Take("case")) return Case();
  if (std::optional<Node> constant = Constant()) {
    constant->position = position;
    return std::move(*constant);
  }
  if (At("exists (") && AtQuery(2)) {
    Next();
    Node subquery = Bracketed();
    subquery.text = "exists";
    return subquery;
  }
  if (!Peek().IsName() || At("select") || (At("from") && Peek(1).IsName())) Reject("an expression");
  size_t last = 0;
  while (Peek(last + 1).key == "." && Peek(last + 2).IsName()) last += 2;
  if (Peek(last + 1).key == "(") {
    if (Peek().form == Token::kQuotedName && Peek().text.starts_with('$')) Reject("a function");
    return Call(Lower(Join(Path().Names(), ".")), position);
  }
  if (Peek(last + 1).key == "." && Peek(last + 2).key == "*") {
    Nodes qualifier;
    while (!Take("*")) {
      qualifier.emplace_back(Kind::kName, Name());
      Next();
    }
    return Star(std::move(qualifier));
  }
  if (last == 0 &&
      HasWord("current_date current_timestamp current_user session_user", Peek().key)) {
    return CallOf(Next().key, {}, position);
  }
  if (last == 0 && Take("default")) return Node(Kind::kDefault, "", {}, position);
  return Node(Kind::kName, Name(), {}, position);
}

Node Parser::Bracketed() {
  const size_t position = Next().start;
  const bool query = AtQuery();
  Nodes items = query ? NodesOf(Query()) : List([&] {
    Node item = Expression();
    return Take("as") ? NamedAs(Name(), std::move(item)) : std::move(item);
  });
  const bool named_alone =
      !query && items.size() == 1 && items[0].kind == Kind::kNamed && tokens_[at_ - 2].key == "as";
  if (named_alone) Reject("another field");
  Expect(")");
  if (query) return Node(Kind::kSubquery, "", std::move(items), position);
  return items.size() == 1 ? std::move(items[0]) : CallOf("$row", std::move(items), position);
}

Node Parser::Case() {
  const size_t position = tokens_[at_ - 1].start;
  const std::optional<Node> subject = At("when") ? std::nullopt : std::optional(Expression());
  Nodes parts;
  do {
    Expect("when");
    const size_t place = Peek().start;
    parts.push_back(subject ? CallOf("=", NodesOf(*subject, Expression()), place) : Expression());
    Expect("then");
    parts.push_back(Expression());
  } while (At("when"));
  if (Take("else")) parts.push_back(Expression());
  Expect("end");
  return CallOf("case", std::move(parts), position);
}

Node Parser::Star(Nodes qualifier) {
  Node star(Kind::kStar, "", std::move(qualifier), tokens_[at_ - 1].start);
  if (At("except (") && !AtQuery(2)) {
    Take("except (");
    star.clauses.emplace_back(Kind::kColumns, "", List([&] { return Path(); }));
    Expect(")");
  }
  return star;
}

// [1, 2], {'a': 1} and MAP {'a': 1}, which DuckDB's table functions take.
Node Parser::Collection() {
  if (Take("[")) {
    Nodes items = At("]") ? Nodes() : Expressions();
    Expect("]");
    return CallOf("duckdb.list_value", std::move(items));
  }
  const bool is_map = Take("map");
  Expect("{");
  Nodes keys;
  Nodes values;
  while (!Take("}")) {
    std::string key = Next().text;
    Expect(":");
    keys.push_back(Literal(key));
    values.push_back(is_map ? Expression() : Node(Kind::kArgument, key, NodesOf(Expression())));
    if (!At("}")) Expect(",");
  }
  if (!is_map) return CallOf("duckdb.struct_pack", std::move(values));
  return CallOf("duckdb.map", NodesOf(CallOf("duckdb.list_value", std::move(keys)),
                                      CallOf("duckdb.list_value", std::move(values))));
}

}  // namespace lakelet::spark
