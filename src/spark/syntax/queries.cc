// SELECT, set operations and pipes.

#include <algorithm>
#include <map>
#include <utility>

#include "spark/errors.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr size_t kMaxGroupingSets = 4096;

using Sets = std::vector<Nodes>;

// Each set of the left joined with each of the right.
Sets Product(const Sets& left, const Sets& right) {
  if (left.size() * right.size() > kMaxGroupingSets) {
    Fail("GROUPING_SIZE_LIMIT_EXCEEDED", "There are more than {} grouping sets", kMaxGroupingSets);
  }
  Sets sets;
  for (const Nodes& first : left) {
    for (const Nodes& second : right) {
      Nodes& set = sets.emplace_back(first);
      set.insert(set.end(), second.begin(), second.end());
    }
  }
  return sets;
}

Sets Subtotals(const std::string& kind, const Sets& keys) {
  Sets sets(1);
  for (const Nodes& key : keys) {
    if (kind == "cube") {
      sets = Product(sets, {key, {}});
    } else {
      sets.insert(sets.begin(), Product({sets[0]}, {key})[0]);
    }
  }
  return sets;
}

Node Combined(const std::string& operation, bool distinct, Node left, Node right) {
  if (operation == "union" && left.kind == Kind::kSetOperation && left.text == operation &&
      left.Has(Kind::kDistinct) == distinct) {
    left.children.push_back(std::move(right));
    return left;
  }
  Node both(Kind::kSetOperation, operation == "minus" ? "except" : operation,
            NodesOf(std::move(left), std::move(right)));
  if (distinct) both.clauses.emplace_back(Kind::kDistinct);
  return both;
}

// The grouping set of a SELECT whose first items are these keys.
Node NumbersOf(const Nodes& keys) {
  Node set(Kind::kList);
  for (const Node& key : keys) {
    if (key.kind == Kind::kLiteral && key.type == kInt)
      Refuse("the number of a column in |> AGGREGATE. Use its name");
    set.children.push_back(Literal(std::to_string(set.children.size() + 1), kInt));
  }
  return set;
}

}  // namespace

bool Parser::AtQuery(size_t ahead) const {
  const std::string& key = Peek(ahead).key;
  if (key == "values") return !HasWord(", ) . [ = + - * /", Peek(ahead + 1).key);
  if (key != "(")
    return key == "select" ||
           (HasWord("with from table", key) && Peek(ahead + 1).form != Token::kSymbol) ||
           (key == "from" && Peek(ahead + 1).key == "(");
  // In ((SELECT 1) + 1) the outer brackets hold an expression.
  size_t end = ahead + 1;
  for (int depth = 1; depth > 0 && Peek(end).form != Token::kEnd; ++end) {
    depth += (Peek(end).key == "(") - (Peek(end).key == ")");
    if (depth > kMaxNesting) return false;
  }
  return (Peek(end).form == Token::kEnd ||
          HasWord("union except intersect minus order sort limit offset |> )", Peek(end).key)) &&
         AtQuery(ahead + 1);
}

std::optional<Node> Parser::With() {
  if (!Take("with")) return std::nullopt;
  const bool recursive = Peek(1).IsName() && Peek(1).key != "as" && Take("recursive");
  return Node(Kind::kWith, recursive ? "recursive" : "", List([&] {
                Node alias(Kind::kAlias, Name());
                if (At("(") && !AtQuery(1)) alias.children = Columns().children;
                Take("as");
                Expect("(");
                Node query = Query();
                Expect(")");
                query.clauses.push_back(std::move(alias));
                return query;
              }));
}

Node Parser::Query() {
  const Nesting nesting(*this);
  const bool in_table_call = std::exchange(in_table_call_, false);
  std::optional<Node> with = With();
  std::string alias;
  Node query(Kind::kQuery, "", NodesOf(SetOperations(false)));
  Organization(query);
  while (Take("|>")) query = Pipe(std::move(query), alias);
  if (with) query.clauses.push_back(std::move(*with));
  in_table_call_ = in_table_call;
  query.Measure();
  return query;
}

Node Parser::SetOperations(bool intersections) {
  const auto operand = [&] { return intersections ? QueryPrimary() : SetOperations(true); };
  Node left = operand();
  while (true) {
    const std::string operation = TakeOneOf(intersections ? "intersect" : "union except minus");
    if (operation.empty()) return left;
    const bool distinct = TakeOneOf("all distinct") != "all";
    left = Combined(operation, distinct, std::move(left), operand());
  }
}

Node Parser::QueryPrimary() {
  if (At("select")) return Select(std::nullopt);
  if (At("values")) return std::move(SelectFrom({}, Values()).children[0]);
  if (Take("table")) return std::move(SelectFrom({}, Path()).children[0]);
  if (Take("from")) {
    Node from = From();
    return At("select") ? Select(std::move(from))
                        : std::move(SelectFrom({}, std::move(from)).children[0]);
  }
  if (!Take("(")) Reject("a query");
  Node query = Query();
  Expect(")");
  return query;
}

Node Parser::Select(std::optional<Node> from) {
  const size_t position = Next().start;
  const bool distinct = TakeOneOf("distinct all") == "distinct";
  Node select(Kind::kSelect, "", List([&] { return NamedExpression(); }), position);
  if (distinct) select.clauses.emplace_back(Kind::kDistinct);
  if (!from && Take("from")) from = From();
  if (!from && At("lateral view")) Refuse("LATERAL VIEW without FROM");
  if (from) select.Add(Kind::kFrom, std::move(*from));
  if (Take("where")) select.Add(Kind::kWhere, Expression());
  if (Take("group by")) select.clauses.push_back(GroupBy());
  if (Take("having")) select.Add(Kind::kHaving, Expression());
  const size_t windows = at_;
  Windows(select);
  if (Take("qualify")) {
    select.Add(Kind::kQualify, Expression());
    const size_t end = std::exchange(at_, windows);
    Windows(select);
    at_ = end;
  }
  return select;
}

Node Parser::GroupBy() {
  if (Peek(1).key != "," && Take("all")) return Node(Kind::kGroupBy, "all");
  Sets sets(1);
  do {
    // Only within ROLLUP and its like is (a, b) two keys, and not a struct.
    sets = Product(sets, At("(") && !At("( )") ? Sets{NodesOf(Expression())} : GroupingSets());
  } while (Take(","));
  if (At("with rollup") || At("with cube")) {
    Next();
    Sets keys;
    for (const Node& key : sets[0]) keys.push_back({key});
    sets = Subtotals(Next().key, keys);
  } else if (At("grouping sets")) {
    sets = GroupingSets();
  }
  Node group_by(Kind::kGroupBy);
  for (Nodes& set : sets) group_by.children.emplace_back(Kind::kList, "", std::move(set));
  return group_by;
}

Sets Parser::GroupingSets() {
  const Nesting nesting(*this);
  if (Take("( )")) return Sets(1);
  const bool listed = Take("grouping sets");
  if (!listed && !At("rollup (") && !At("cube (")) return {Tuple()};
  const std::string kind = listed ? "" : Next().key;
  Expect("(");
  Sets sets;
  do {
    for (Nodes& set : GroupingSets()) sets.push_back(std::move(set));
  } while (Take(","));
  Expect(")");
  return listed ? sets : Subtotals(kind, sets);
}

// Reads WINDOW w AS (...), and puts each definition where its name is used.
void Parser::Windows(Node& query) {
  if (!Take("window")) return;
  std::map<std::string, Node> windows;
  do {
    const std::string name = Lower(Name());
    Expect("as");
    const Node window = Window();
    windows.emplace(name, windows.contains(window.text) ? windows.at(window.text) : window);
  } while (Take(","));
  query.Walk([&](Node& node) {
    if (node.kind != Kind::kWindow || !windows.contains(node.text)) return true;
    node = windows.at(node.text);
    return false;  // a definition could name itself
  });
}

// There is one partition, so sorting within partitions sorts all.
void Parser::Organization(Node& query) {
  if (Take("distribute by")) Expressions();
  if (Take("order by") || Take("sort by") || Take("cluster by")) query.clauses.push_back(OrderBy());
  Windows(query);
  if (Take("limit") && !Take("all")) query.Add(Kind::kLimit, Expression());
  if (Take("offset")) query.Add(Kind::kOffset, Expression());
}

// One operator of the pipe syntax, as a query over the one before.
Node Parser::Pipe(Node input, std::string& alias) {
  const Node& body = input.children[0];
  const bool whole_relation = input.clauses.empty() && body.kind == Kind::kSelect &&
                              body.position == kNowhere && body.clauses.size() == 1 &&
                              body.children.size() == 1 && body.children[0].kind == Kind::kStar &&
                              body.children[0].clauses.empty();
  Node relation = whole_relation ? body.clauses[0].children[0] : SubqueryOf(input, alias);
  if (const Node* own = relation.Find(Kind::kAlias)) {
    alias = own->text;
  } else if (relation.kind == Kind::kTable) {
    alias = relation.children.back().text;
  }
  if (At("select")) return Node(Kind::kQuery, "", NodesOf(Select(std::move(relation))));
  if (Take("as")) return SelectFrom({}, SubqueryOf(std::move(input), Name()));
  if (const std::string operation = TakeOneOf("union except minus intersect"); !operation.empty()) {
    const bool distinct = TakeOneOf("all distinct") != "all";
    return Node(Kind::kQuery, "",
                NodesOf(Combined(operation, distinct, std::move(input), QueryPrimary())));
  }
  const size_t start = at_;
  Node query = SelectFrom({}, Extended(std::move(relation)));
  Node& select = query.children[0];
  Nodes& items = select.children;
  const auto named_expressions = [&] { return List([&] { return NamedExpression(); }); };
  if (Take("where")) {
    select.Add(Kind::kWhere, Expression());
  } else if (Take("extend")) {
    for (Node& item : named_expressions()) items.push_back(std::move(item));
  } else if (Take("drop")) {
    items[0].clauses.emplace_back(Kind::kColumns, "", List([&] { return Path(); }));
  } else if (Take("set")) {
    do {
      const std::string name = Name();
      Expect("=");
      query.children[0].children[0].clauses.push_back(NamedAs(name, Expression()));
      query = SelectFrom({}, SubqueryOf(std::move(query), alias));
    } while (Take(","));
  } else if (Take("aggregate")) {
    items = At("group by") ? Nodes() : named_expressions();
    const Nodes keys = Take("group by") ? named_expressions() : Nodes();
    items.insert(items.begin(), keys.begin(), keys.end());
    select.Add(Kind::kGroupBy, NumbersOf(keys));
  } else {
    Organization(query);
    if (at_ == start) Reject("an operator");
  }
  return query;
}

}  // namespace lakelet::spark
