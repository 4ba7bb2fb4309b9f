// Calls of functions, with the keywords and clauses that some of them take.

#include <array>

#include "spark/errors.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr std::string_view kUnits =
    "year quarter month week day dayofyear hour minute second millisecond microsecond";

// Calls whose second and later arguments may follow keywords.
struct KeywordCall {
  std::string_view names;
  const char* function;
  std::string_view keywords;
};
constexpr auto kKeywordCalls = std::to_array<KeywordCall>({
    {"substring substr", "substring", "from for"},
    {"overlay", "overlay", "placing from for"},
    {"position", "locate", "in"},
});

}  // namespace

Node Parser::Call(std::string name, size_t position) {
  Expect("(");
  if (std::optional<Node> special = SpecialCall(name)) {
    Expect(")");
    special->position = position;
    return std::move(*special);
  }
  const bool distinct =
      Peek(1).key != ")" && Peek(1).key != "," && TakeOneOf("distinct all") == "distinct";
  Nodes arguments;
  const auto argument = [&] {
    if (name != "position") return name == "struct" ? NamedExpression() : Argument();
    const Nesting nesting(*this);
    return Binary(0);
  };
  if (!At(")")) arguments = List(argument);
  for (const auto& [names, function, keywords] : kKeywordCalls) {
    if (!HasWord(names, name)) continue;
    for (const std::string_view keyword : Split(keywords, " ")) {
      if (!Take(keyword)) break;
      name = function;
      arguments.push_back(Expression());
    }
  }
  if (name == "count" && !distinct && arguments.size() == 1 && arguments[0].kind == Kind::kStar) {
    if (!arguments[0].children.empty()) {
      FailAt(arguments[0], "INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
             "Write count(*), or name the columns");
    }
    arguments[0] = Literal("1", kInt);
  }
  Node call = CallOf(std::move(name), std::move(arguments), position);
  if (distinct) call.clauses.emplace_back(Kind::kDistinct);
  const auto null_handling = [&] {
    if (Take("ignore nulls")) call.clauses.emplace_back(Kind::kIgnoreNulls);
    if (Take("respect nulls") && HasWord("collect_list array_agg collect_set", call.text))
      call.text.insert(0, "$");
  };
  null_handling();
  Expect(")");
  if (Take("within group ( order by")) {
    call.clauses.push_back(OrderBy());
    Expect(")");
  }
  if (Take("filter ( where")) {
    call.Add(Kind::kFilter, Expression());
    Expect(")");
  }
  null_handling();
  if (Take("over")) call.clauses.push_back(Window());
  if (!call.clauses.empty()) call.Measure();
  return call;
}

std::optional<Node> Parser::SpecialCall(const std::string& name) {
  if (name == "cast" || name == "try_cast") {
    Node value = Expression();
    Expect("as");
    Node cast = CastOf(std::move(value), DataType());
    cast.text = name;
    return cast;
  }
  if (name == "trim") return Trim();
  if (name == "extract" && Peek(1).key == "from") {
    Node field = Literal(Next().text);
    Next();
    return CallOf(name, NodesOf(std::move(field), Expression()));
  }
  const bool adds = HasWord("timestampadd dateadd date_add", name);
  if ((!adds && !HasWord("timestampdiff datediff date_diff timediff", name)) ||
      !HasWord(kUnits, Peek().key) || Peek(1).key != ",") {
    return std::nullopt;
  }
  const Token& unit = Peek();
  Nodes arguments = Expressions();
  if (arguments.size() != 3) return CallOf(name, std::move(arguments));
  arguments[0] = Literal(unit.text);
  return CallOf(adds ? "timestampadd" : "timestampdiff", std::move(arguments));
}

Node Parser::Trim() {
  const std::string side = Peek(1).key == ")" ? "" : TakeOneOf("both leading trailing");
  Nodes arguments = At("from") ? Nodes() : Expressions();
  if (Take("from")) arguments.push_back(Expression());
  return CallOf(side == "leading"    ? "ltrim"
                : side == "trailing" ? "rtrim"
                                     : "trim",
                std::move(arguments));
}

Node Parser::Argument() {
  const std::string& after = Peek(1).key;
  if (Peek().IsName() && (after == "=>" || (in_table_call_ && (after == "=" || after == ":=")))) {
    const Token& name = Next();
    Next();
    return Node(Kind::kArgument, name.text, NodesOf(Expression()), name.start);
  }
  return Expression();
}

Node Parser::NamedExpression() {
  Node value = Expression();
  if (At("as (")) {
    Next();
    Node named = NamedAs("", std::move(value));
    named.clauses.push_back(Columns());
    return named;
  }
  const std::optional<std::string> alias = Alias();
  return alias ? NamedAs(*alias, std::move(value)) : std::move(value);
}

Node Parser::OrderBy() {
  const bool all = At("all") && Peek(1).key != ",";
  return Node(Kind::kOrderBy, all ? "all" : "", List([&] {
                Node key = Expression();
                const bool descending = TakeOneOf("asc desc") == "desc";
                const bool last = Take("nulls last") || (!Take("nulls first") && descending);
                const std::string order = fmt::format("{} NULLS {}", descending ? "DESC" : "ASC",
                                                      last ? "LAST" : "FIRST");
                return Node(Kind::kSortKey, order, NodesOf(std::move(key)));
              }));
}

Node Parser::Window() {
  Node window(Kind::kWindow, "", {}, Peek().start);
  const bool bracketed = Take("(");
  if (!bracketed || Peek(1).key == ")") window.text = Lower(Name());
  if (!bracketed) return window;
  if (Take("partition by") || Take("distribute by") || Take("cluster by"))
    window.children = Expressions();
  if (Take("order by") || Take("sort by")) window.clauses.push_back(OrderBy());
  if (const std::string unit = TakeOneOf("rows range"); !unit.empty()) {
    const bool both = Take("between");
    Node start = Bound();
    if (both) Expect("and");
    window.clauses.emplace_back(
        Kind::kFrame, Upper(unit),
        NodesOf(std::move(start), both ? Bound() : Node(Kind::kBound, "CURRENT ROW")));
  }
  Expect(")");
  return window;
}

Node Parser::Bound() {
  const Nesting nesting(*this);
  if (Take("current row")) return Node(Kind::kBound, "CURRENT ROW");
  Nodes distance = Take("unbounded") ? Nodes() : NodesOf(Binary(0));
  const std::string side = Upper(TakeOneOf("preceding following"));
  if (side.empty()) Reject("PRECEDING or FOLLOWING");
  const std::string text = distance.empty() ? "UNBOUNDED " + side : side;
  return Node(Kind::kBound, text, std::move(distance));
}

}  // namespace lakelet::spark
