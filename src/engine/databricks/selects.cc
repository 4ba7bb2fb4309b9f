// Translates one SELECT.

#include <algorithm>

#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "spark/errors.h"
#include "spark/functions/expansion.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

using spark::Kind;
using spark::Nodes;
using spark::NodesOf;

const Node* Unnamed(const Node* item) {
  return item->kind == Kind::kNamed ? &item->children.front() : item;
}

bool IsGenerator(const Node& item) {
  return (spark::TraitsOf(*Unnamed(&item)) & spark::kGenerator) != 0;
}

std::vector<std::string> AliasesOf(const Node& item) {
  if (item.kind != Kind::kNamed) return {};
  return item.Has(Kind::kColumns) ? item.Find(Kind::kColumns)->Names() : std::vector{item.text};
}

// Visits what belongs to one SELECT, and not its relations or subqueries.
void WalkOwn(Node& select, const std::function<void(Node&)>& visit) {
  select.Walk([&](Node& node) {
    if (node.kind == Kind::kFrom || node.kind == Kind::kSubquery) return false;
    visit(node);
    return true;
  });
}

// After DISTINCT only the result's columns are left to sort by.
void RefuseUnselectedKeys(const Node& query, const Nodes& items) {
  const Node* order = query.Find(Kind::kOrderBy);
  if (order == nullptr || order->text == "all") return;
  std::vector<std::string> names;
  for (const Node& item : items) {
    if (item.kind == Kind::kStar || IsGenerator(item)) return;
    names.push_back(item.kind == Kind::kCast ? item.children[0].text : item.text);
  }
  Node(*order).Walk([&](const Node& key) {
    const std::vector<std::string> parts = spark::DottedName(key);
    if (parts.empty()) return key.kind != Kind::kSubquery && key.kind != Kind::kLambda;
    if (std::ranges::any_of(parts, [&](const std::string& part) { return HasName(names, part); }))
      return false;
    spark::FailAt(
        key, "UNRESOLVED_COLUMN",
        "With DISTINCT, ORDER BY takes columns of the result, and `" + parts.back() + "` is none");
  });
}

// window(time, '5 minutes') is a column `window`, with a row for each window that holds the time.
void LiftTimeWindow(Node& select) {
  std::optional<Node> windows;
  WalkOwn(select, [&](Node& node) {
    if (!node.IsCall("window")) return;
    windows =
        spark::CallOf("explode", NodesOf(spark::CallOf("$windows", node.children, node.position)));
    node = Node(Kind::kName, "window");
  });
  const auto from = std::ranges::find(select.clauses, Kind::kFrom, &Node::kind);
  if (!windows || from == select.clauses.end()) return;
  Node view(Kind::kLateralView, "", NodesOf(std::move(from->children[0]), std::move(*windows)));
  view.clauses.emplace_back(Kind::kAlias, "", NodesOf(Node(Kind::kName, "window")));
  from->children[0] = std::move(view);
}

// Among several grouping sets, Spark gives no grand total of no rows.
void DropEmptyTotal(Node& select) {
  const Node* group_by = select.Find(Kind::kGroupBy);
  const auto is_total = [](const Node& set) { return set.children.empty(); };
  if (group_by == nullptr || group_by->children.size() < 2 ||
      std::ranges::none_of(group_by->children, is_total)) {
    return;
  }
  Node test = spark::ParseExpression("count(*) > 0");
  const auto having = std::ranges::find(select.clauses, Kind::kHaving, &Node::kind);
  if (having == select.clauses.end()) {
    select.Add(Kind::kHaving, std::move(test));
  } else {
    Node written = spark::CallOf("$condition", std::move(having->children));
    having->children = NodesOf(spark::CallOf("and", NodesOf(std::move(test), std::move(written))));
  }
}

// The first is null in a SELECT without FROM.
Relation ProductOf(Relation relation, std::vector<Relation> others) {
  for (Relation& rows : others) {
    relation = relation
                   ? Join(duckdb::JoinType::INNER, std::move(relation), std::move(rows), nullptr)
                   : std::move(rows);
  }
  if (!relation) relation = make_uniq<duckdb::EmptyTableRef>();
  return relation;
}

}  // namespace

Query Translator::SelectOf(Node select, const Node* query) {
  LiftTimeWindow(select);
  DropEmptyTotal(select);
  const Node* from = select.Find(Kind::kFrom);
  auto result = make_uniq<duckdb::SelectNode>();
  scopes_.emplace_back();
  if (from != nullptr) {
    Relation relation = RelationOf(from->children[0]);
    scopes_.back().from = std::move(relation);
  }
  scopes_.back().joining = false;
  for (const Node& item : select.children) {
    for (const std::string& alias : AliasesOf(item)) scopes_.back().aliases.push_back(alias);
  }
  if (const Node* group_by = select.Find(Kind::kGroupBy)) AddGroups(*group_by, *result);

  Exprs& list = result->select_list;
  const auto generators = std::ranges::count_if(select.children, IsGenerator);
  std::vector<Relation> products;
  for (Node& item : select.children) {
    if (item.kind == Kind::kStar) {
      if (generators > 1) spark::Refuse("* beside several generators. Use LATERAL VIEW");
      AddStar(item, from, list);
      continue;
    }
    ExpandStars(item);
    if (IsGenerator(item)) {
      if (Unnamed(&item)->text.starts_with("variant_"))
        spark::FailAt(*Unnamed(&item), "NOT_A_SCALAR_FUNCTION",
                      "This function follows FROM or LATERAL");
      Exprs columns = Generated(*Unnamed(&item), AliasesOf(item), false);
      if (generators > 1) {  // side by side, DuckDB would pair their rows
        const std::string alias = fmt::format("lakelet:{}", ++serial_);
        for (const Expr& column : columns)
          list.push_back(ColumnRef({alias, TextOf(column->GetAlias())}));
        products.push_back(Beside(std::exchange(columns, {}), alias));
      }
      for (Expr& column : columns) list.push_back(std::move(column));
      continue;
    }
    if (item.Has(Kind::kColumns))
      spark::FailAt(item.children[0], "MULTI_ALIAS_WITHOUT_GENERATOR",
                    "Only a generator takes several names");
    list.push_back(Expression(item));
    // An alias could hide the outer column of the same name.
    if (scopes_.size() == 1 || item.kind != Kind::kName)
      list.back()->SetAlias(Identifier(spark::ColumnName(item, memory_)));
  }

  if (const Node* where = select.Find(Kind::kWhere)) {
    RefuseAliasesIn(where->children[0], select.children);
    result->where_clause = Condition(where->children[0]);
  }
  if (const Node* having = select.Find(Kind::kHaving))
    result->having = Condition(having->children[0]);
  if (const Node* qualify = select.Find(Kind::kQualify))
    result->qualify = Condition(qualify->children[0]);
  if (select.Has(Kind::kDistinct))
    result->modifiers.push_back(make_uniq<duckdb::DistinctModifier>());
  if (query != nullptr && select.Has(Kind::kDistinct))
    RefuseUnselectedKeys(*query, select.children);
  if (query != nullptr) AddModifiers(*query, select.children, *result);

  result->from_table = ProductOf(std::move(scopes_.back().from), std::move(products));
  scopes_.pop_back();
  return result;
}

// A star among the arguments of a function stands for columns.
void Translator::ExpandStars(Node& expression) {
  WalkOwn(expression, [&](Node& call) {
    if (call.kind != Kind::kCall ||
        std::ranges::count(call.children, Kind::kStar, &Node::kind) == 0)
      return;
    for (Node& argument : std::exchange(call.children, {})) {
      if (argument.kind != Kind::kStar) {
        call.children.push_back(std::move(argument));
        continue;
      }
      Exprs star;
      AddStar(argument, nullptr, star);
      const Relation& from = scopes_.back().from;
      for (const NamedType& column :
           Describe(Select(std::move(star), from ? from->Copy() : nullptr))) {
        Nodes parts = argument.children;
        parts.emplace_back(Kind::kName, column.name);
        Node& name = call.children.emplace_back(parts[0]);
        for (size_t i = 1; i < parts.size(); ++i)
          name = Node(Kind::kField, parts[i].text, NodesOf(name));
      }
    }
  });
}

void Translator::AddStar(const Node& star, const Node* from, Exprs& list) {
  const Names qualifier = star.Names();
  const Identifier last(qualifier.empty() ? "" : qualifier.back());
  const auto generated = scopes_.back().generated;
  if (const auto view = generated.find(spark::Lower(TextOf(last)));
      !qualifier.empty() && view != generated.end()) {
    for (const std::string& column : view->second) list.push_back(ColumnRef({column}));
    return;
  }
  if (qualifier.size() > 1 && !HasName(scopes_.back().relations, TextOf(last)) &&
      star.clauses.empty()) {
    list.push_back(Call("unnest", ListOf(ColumnRef(qualifier))));
    return;
  }
  auto all = make_uniq<duckdb::StarExpression>(last);
  all->SetQueryLocation(Place(star));
  for (const Node& clause : star.clauses) {
    if (clause.kind == Kind::kNamed) {
      all->ReplaceListMutable()[Identifier(clause.text)] = Expression(clause);
      continue;
    }
    for (const Node& path : clause.children) {
      const Names parts = path.Names();
      if (parts.size() > 2) spark::Refuse("fields of structs in EXCEPT");
      all->ExcludeListMutable().insert(
          parts.size() == 1
              ? duckdb::QualifiedColumnName(Identifier(parts[0]))
              : duckdb::QualifiedColumnName(Identifier(parts[0]), Identifier(parts[1])));
    }
  }
  for (const auto& [view, columns] : generated) {
    for (const std::string& column : columns) {
      if (last == scopes_.back().extended) all->ExcludeListMutable().insert(Identifier(column));
    }
  }
  // Spark puts the columns of USING first.
  const Names keys = from != nullptr && qualifier.empty()
                         ? JoinKeys(from->children[0], *scopes_.back().from)
                         : Names();
  const std::optional<Columns> columns =
      keys.empty() ? std::nullopt : ColumnsOf(scopes_.back().from);
  if (columns && std::ranges::mismatch(keys, *columns, spark::SameWord, {}, &NamedType::name).in1 !=
                     keys.end()) {
    for (const std::string& key : keys) {
      if (all->ExcludeListMutable().insert(Identifier(key)).second)
        list.push_back(ColumnRef({key}));
    }
  }
  list.push_back(std::move(all));
}

// The columns that USING and NATURAL have merged, the latest first.
Translator::Names Translator::JoinKeys(const Node& from, duckdb::TableRef& relation) {
  if (from.kind != Kind::kJoin || relation.type != duckdb::TableReferenceType::JOIN) return {};
  const auto& join = relation.Cast<duckdb::JoinRef>();
  Names keys = duckdb::IdentifiersToStrings(join.using_columns);
  for (const std::string& key : JoinKeys(from.children[0], *join.left)) {
    if (!HasName(keys, key)) keys.push_back(key);
  }
  return keys;
}

void Translator::AddGroups(const Node& group_by, duckdb::SelectNode& select) {
  if (group_by.text == "all")
    select.aggregate_handling = duckdb::AggregateHandling::FORCE_AGGREGATES;
  Exprs& keys = select.groups.group_expressions;
  for (const Node& set : group_by.children) {
    duckdb::GroupingSet& indexes = select.groups.grouping_sets.emplace_back();
    for (const Node& node : set.children) {
      Expr key = Expression(node);
      const auto index =
          std::ranges::find_if(keys, [&](const Expr& other) { return other->Equals(*key); }) -
          keys.begin();
      if (index == std::ssize(keys)) keys.push_back(std::move(key));
      indexes.insert(duckdb::ProjectionIndex(index));
    }
  }
}

// DuckDB would let WHERE use an alias of its own SELECT.
void Translator::RefuseAliasesIn(const Node& condition, const Nodes& items) {
  if (subqueries_ > 0) return;
  Node copy = condition;
  WalkOwn(copy, [&](const Node& name) {
    const auto is_alias = [&](const Node& item) {
      return item.kind == Kind::kNamed && spark::SameWord(item.text, name.text);
    };
    if (name.kind != Kind::kName || std::ranges::none_of(items, is_alias) ||
        !ColumnsOf(scopes_.back().from))
      return;
    if (std::ranges::none_of(scopes_,
                             [&](const Scope& scope) { return HasColumn(scope, name.text); })) {
      spark::FailAt(
          name, "UNRESOLVED_COLUMN",
          "There is no column `" + name.text + "`. WHERE cannot use an alias of its own SELECT");
    }
  });
}

// The columns of a generator, as expressions over the relation in scope.
Exprs Translator::Generated(Node generator, Names names, bool outer) {
  if (!IsGenerator(generator))
    spark::FailAt(generator, "UNSUPPORTED_GENERATOR", "This is not a generator such as explode");
  if (std::optional<Node> completed = spark::Expanded(generator, serial_))
    generator = std::move(*completed);
  Expr rows = SparkCall(generator.text, Expressions(generator.children), Place(generator));
  if (outer || generator.text.ends_with("_outer"))
    rows = SparkCall("$outer", ListOf(std::move(rows)));
  if (names.empty()) {
    Relation from;
    for (const Scope& scope : scopes_) {
      if (scope.from) from = scope.from->Copy();
    }
    Query probe = Select(ListOf(rows->Copy()), std::move(from));
    probe->Cast<duckdb::SelectNode>().aggregate_handling =
        duckdb::AggregateHandling::FORCE_AGGREGATES;
    const spark::Type type = SparkType(Describe(std::move(probe))[0].type);
    for (const spark::Field& field : type.Child(0).Fields()) names.push_back(field.name);
  }
  Exprs columns;
  for (const std::string& name : names) {
    Exprs arguments =
        ListOf(Call("unnest", ListOf(rows->Copy())), Constant(static_cast<int>(columns.size())),
               Constant(static_cast<int>(names.size())));
    columns.push_back(Named(name, SparkCall("$column", std::move(arguments), Place(generator))));
  }
  return columns;
}

}  // namespace lakelet::engine
