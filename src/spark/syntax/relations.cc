// What follows FROM.

#include <utility>

#include "spark/errors.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::spark {

Node Parser::From() {
  Node relation = Relation();
  while (Take(",")) {
    // A comma binds as tightly as JOIN, so a later condition sees all that is to its left.
    relation =
        Extended(Node(Kind::kJoin, "inner", NodesOf(std::move(relation), RelationPrimary())));
  }
  return relation;
}

Node Parser::Relation() {
  return Extended(RelationPrimary());
}

Node Parser::Extended(Node relation) {
  while (true) {
    const size_t position = Peek().start;
    const bool natural = Take("natural");
    if (const std::optional<std::string> type = JoinType()) {
      relation =
          Node(Kind::kJoin, *type, NodesOf(std::move(relation), RelationPrimary()), position);
      if (natural) {
        relation.clauses.emplace_back(Kind::kNatural);
      } else if (Take("on")) {
        relation.Add(Kind::kWhere, Expression());
      } else if (Take("using")) {
        relation.clauses.push_back(Columns());
      }
    } else if (natural) {
      Reject("JOIN");
    } else if (Take("lateral view")) {
      const bool outer = Take("outer");
      relation = Node(Kind::kLateralView, outer ? "outer" : "",
                      NodesOf(std::move(relation), Primary()), position);
      Node alias(Kind::kAlias, At("as") ? "" : Alias().value_or(""));
      if (const std::optional<std::string> first = Alias()) {
        alias.children.emplace_back(Kind::kName, *first);
        while (Take(",")) alias.children.emplace_back(Kind::kName, Name());
      }
      relation.clauses.push_back(std::move(alias));
    } else if (Take("pivot")) {
      relation = Pivot(std::move(relation));
    } else if (Take("unpivot")) {
      relation = Unpivot(std::move(relation));
    } else {
      return relation;
    }
  }
}

std::optional<std::string> Parser::JoinType() {
  if (At("left semi") || At("left anti")) Next();
  const std::string type = TakeOneOf("inner cross left right full semi anti");
  if (type.empty() && !At("join")) return std::nullopt;
  if (HasWord("left right full", type)) Take("outer");
  Expect("join");
  return type.empty() || type == "cross" ? "inner" : type;
}

Node Parser::RelationPrimary() {
  const Nesting nesting(*this);
  Take("lateral");
  if (At("values") && AtQuery()) return Values();
  Node relation(Kind::kTable);
  if (!Take("(")) {
    relation = NamedRelation();
  } else {
    if (Take("describe") || Take("desc")) {
      const std::string what = TakeOneOf("history detail");
      if (what.empty()) Reject("HISTORY or DETAIL");
      relation = Path();
      relation.text = what;
    } else {
      relation = AtQuery() ? SubqueryOf(Query()) : Relation();
    }
    Expect(")");
    if (relation.kind == Kind::kJoin && (At("as") || At("tablesample"))) {
      relation = SubqueryOf(SelectFrom({}, std::move(relation)));
    }
  }
  TakeSample(relation);
  TakeAlias(relation);
  return relation;
}

Node Parser::NamedRelation() {
  if (Peek().form == Token::kText) {  // DuckDB's FROM 'file.csv'
    const Token& file = Next();
    return Node(Kind::kTable, "", NodesOf(Node(Kind::kName, file.text)), file.start);
  }
  Node table = Path();
  if (Take("(")) {
    const bool outer = std::exchange(in_table_call_, true);
    Node call = CallOf(Lower(Join(table.Names(), ".")),
                       At(")") ? Nodes() : List([&] { return Argument(); }), table.position);
    in_table_call_ = outer;
    Expect(")");
    return call;
  }
  if (Take("@")) {
    const std::string stamp = Lower(Next().text);
    const bool version = stamp.starts_with('v');
    table.clauses.emplace_back(
        Kind::kAsOf, version ? "VERSION" : "TIMESTAMP",
        NodesOf(version ? CastOf(Literal(stamp.substr(1)), kLong)
                        : CallOf("to_timestamp",
                                 NodesOf(Literal(stamp.substr(0, 14) + "." +
                                                 stamp.substr(std::min<size_t>(14, stamp.size()))),
                                         Literal("yyyyMMddHHmmss.SSS")))));
    return table;
  }
  const size_t start = at_;
  Take("for");
  const std::string unit = TakeOneOf("version system_version timestamp system_time");
  if (!unit.empty() && Take("as of")) {
    table.clauses.emplace_back(Kind::kAsOf, unit.ends_with("version") ? "VERSION" : "TIMESTAMP",
                               NodesOf(Binary(1)));
  } else {
    at_ = start;
  }
  return table;
}

Node Parser::Values() {
  const size_t position = Next().start;
  Node values(Kind::kValues, "", {}, position);
  do {
    Node row = Expression();
    const bool has_fields = row.IsCall("$row") || row.IsCall("struct");
    values.children.emplace_back(Kind::kList, "",
                                 has_fields ? std::move(row.children) : NodesOf(std::move(row)));
  } while (Take(","));
  TakeAlias(values);
  return values;
}

Node Parser::Pivot(Node relation) {
  const auto list = [](Nodes items) { return Node(Kind::kList, "", std::move(items)); };
  Expect("(");
  Node aggregates = list(List([&] { return NamedExpression(); }));
  Expect("for");
  Node columns = list(At("(") ? Columns().children : NodesOf(Node(Kind::kName, Name())));
  Expect("in (");
  Node values = list(List([&] { return NamedExpression(); }));
  Expect(") )");
  Node pivot(
      Kind::kPivot, "",
      NodesOf(std::move(relation), std::move(aggregates), std::move(columns), std::move(values)));
  TakeAlias(pivot);
  return pivot;
}

Node Parser::Unpivot(Node relation) {
  const auto names = [&] {
    return Node(Kind::kList, "", At("(") ? Columns().children : NodesOf(Node(Kind::kName, Name())));
  };
  const bool include = Take("include nulls");
  Take("exclude nulls");
  Expect("(");
  Node values = names();
  Expect("for");
  Node label = names();
  Expect("in (");
  Node sets(Kind::kList, "", List([&] {
              Node set = names();
              set.text = Alias().value_or(Join(set.Names(), "_"));
              return set;
            }));
  Expect(") )");
  Node unpivot(Kind::kUnpivot, include ? "include" : "",
               NodesOf(std::move(relation), std::move(values), std::move(label), std::move(sets)));
  TakeAlias(unpivot);
  return unpivot;
}

void Parser::TakeAlias(Node& relation) {
  const std::optional<std::string> name = Alias();
  if (!name) return;
  Nodes columns = At("(") ? Columns().children : Nodes();
  if (relation.kind == Kind::kJoin || relation.Has(Kind::kAlias)) {
    relation = SubqueryOf(SelectFrom({}, std::move(relation)));
  }
  relation.clauses.emplace_back(Kind::kAlias, *name, std::move(columns));
}

void Parser::TakeSample(Node& relation) {
  if (!Take("tablesample (")) return;
  if (At("bucket")) Refuse("TABLESAMPLE (BUCKET ...)");
  Nodes parts = NodesOf(Unary());
  const std::string unit = TakeOneOf("percent rows");
  if (unit.empty()) Reject("PERCENT or ROWS");
  Expect(")");
  if (Take("repeatable (")) {
    parts.push_back(Unary());
    Expect(")");
  }
  relation.clauses.emplace_back(Kind::kSample, unit, std::move(parts));
}

}  // namespace lakelet::spark
