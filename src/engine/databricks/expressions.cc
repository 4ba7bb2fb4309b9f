// Translates expressions.

#include <algorithm>
#include <duckdb/parser/statement/select_statement.hpp>

#include "engine/databricks/binding.h"
#include "engine/databricks/session.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "spark/functions/expansion.h"
#include "spark/functions/function.h"

namespace lakelet::engine {
namespace {

using duckdb::ConstantExpression;
using duckdb::WindowBoundary;
using spark::Kind;

// Macros may repeat their arguments, so a small statement could become a huge one.
constexpr size_t kMaxNodes = 5'000'000;
constexpr size_t kFreeNodes = 50'000;
constexpr size_t kNodesForEach = 100;

WindowBoundary Boundary(const Node& bound, bool rows) {
  if (bound.text == "UNBOUNDED PRECEDING") return WindowBoundary::UNBOUNDED_PRECEDING;
  if (bound.text == "UNBOUNDED FOLLOWING") return WindowBoundary::UNBOUNDED_FOLLOWING;
  if (bound.text == "PRECEDING")
    return rows ? WindowBoundary::EXPR_PRECEDING_ROWS : WindowBoundary::EXPR_PRECEDING_RANGE;
  if (bound.text == "FOLLOWING")
    return rows ? WindowBoundary::EXPR_FOLLOWING_ROWS : WindowBoundary::EXPR_FOLLOWING_RANGE;
  return rows ? WindowBoundary::CURRENT_ROW_ROWS : WindowBoundary::CURRENT_ROW_RANGE;
}

// In rows or units after the current row, if it is written as an integer.
std::optional<int64_t> OffsetOf(const Node& bound) {
  if (bound.children.empty() || bound.children[0].kind != Kind::kLiteral ||
      bound.children[0].type != spark::kInt) {
    return std::nullopt;
  }
  return std::stoll(bound.children[0].text) * (bound.text == "PRECEDING" ? -1 : 1);
}

void CheckFrame(const Node& window, const Node& frame) {
  const Node& start = frame.children[0];
  const Node& end = frame.children[1];
  if (start.text == "UNBOUNDED FOLLOWING" || end.text == "UNBOUNDED PRECEDING" ||
      OffsetOf(start).value_or(INT64_MIN) > OffsetOf(end).value_or(INT64_MAX)) {
    spark::FailAt(window, "DATATYPE_MISMATCH", "The frame ends before it starts");
  }
  const bool whole = start.text == "UNBOUNDED PRECEDING" && end.text == "UNBOUNDED FOLLOWING";
  if (frame.text == "RANGE" && !whole && !window.Has(Kind::kOrderBy))
    spark::FailAt(window, "DATATYPE_MISMATCH", "A frame with RANGE needs ORDER BY");
}

Node DistanceOf(const Node& bound, const Node& window, bool rows) {
  const Node& distance = bound.children[0];
  const Node one = spark::Literal("1", spark::kInt);
  return spark::CallOf(
      "$distance",
      rows ? spark::NodesOf(spark::CallOf("$same", spark::NodesOf(distance, one), window.position),
                            one)
           : spark::NodesOf(distance, window.Find(Kind::kOrderBy)->children[0].children[0]),
      window.position);
}

}  // namespace

Translator::Translator(ClientContext& context, Options options)
    : context_(&context), options_(std::move(options)), memory_(EnvironmentOf(context)) {}

Translator::Translator() : memory_({.zone = &spark::Zone::Utc()}) {}

ClientContext& Translator::Context() const {
  if (context_ == nullptr)
    spark::Refuse("subqueries, or functions that Spark lacks, in what a table stores");
  return *context_;
}

duckdb::QueryLocation Translator::Place(const Node& node) const {
  if (node.position == spark::kNowhere || options_.origin == spark::kNowhere) return {};
  return {node.position - options_.origin, 1};
}

Value Translator::Evaluate(const Node& node) {
  OpenCatalogs(Context());
  return Queries(Context()).Evaluate(Expression(node));
}

Exprs Translator::Expressions(const spark::Nodes& nodes) {
  Exprs list;
  for (const Node& node : nodes) list.push_back(Expression(node));
  return list;
}

Expr Translator::Expression(const Node& node) {
  if (++nodes_ > kMaxNodes)
    spark::Fail("FAILED_TO_PARSE_TOO_COMPLEX", "The statement has too many parts");
  if (most_nodes_ != 0 && nodes_ > most_nodes_) {
    spark::Fail("FAILED_TO_PARSE_TOO_COMPLEX",
                "The statement repeats its parts too often. Compute the inner ones in a subquery");
  }
  switch (node.kind) {
    case Kind::kLiteral:
      return LiteralOf(node);
    case Kind::kName:
    case Kind::kField:
      return NameOf(node);
    case Kind::kVariable:
      return ColumnRef({node.text});
    case Kind::kCall:
      return CallOf(node);
    case Kind::kCast:
      return SparkCall("$" + node.text,
                       ListOf(Expression(node.children[0]), Constant(node.type.Sql())),
                       Place(node));
    case Kind::kLambda: {
      duckdb::vector<std::string> parameters;
      for (const Node& parameter : node.clauses) parameters.push_back(parameter.text);
      return make_uniq<duckdb::LambdaExpression>(std::move(parameters),
                                                 Expression(node.children[0]));
    }
    case Kind::kNamed:
      return Expression(node.children[0]);
    case Kind::kArgument:
      return Named(node.text, Expression(node.children[0]));
    case Kind::kSubquery:
      return SubqueryOf(node);
    case Kind::kDefault:
      return make_uniq<duckdb::DefaultExpression>();
    default:
      spark::FailAt(node, "INVALID_USAGE_OF_STAR_OR_REGEX", "A * cannot stand here");
  }
}

Expr Translator::Condition(const Node& node) {
  const bool evident =
      node.kind == Kind::kCall &&
      spark::HasWord("and or not = < <= > >= <=> in between like isnull isnotnull", node.text);
  return evident ? Expression(node)
                 : SparkCall("$condition", ListOf(Expression(node)), Place(node));
}

Expr Translator::LiteralOf(const Node& literal) {
  switch (literal.type.id) {
    case spark::kVoid:
      return ConstantExpression::Null();
    case spark::kBoolean:
      return ConstantExpression::Boolean(literal.text == "true");
    case spark::kString:
      return ConstantExpression::String(literal.text);
    case spark::kBinary:
      return Constant(Value::BLOB_RAW(literal.text));
    default:
      if (literal.type == spark::kInt && literal.text[0] != '-')
        return ConstantExpression::Integer(std::stoi(literal.text));
      return Expression(spark::CastOf(spark::Literal(literal.text), literal.type));
  }
}

// DuckDB would take the first of two columns with one name, and a relation's name for its row.
void Translator::CheckName(const Node& node, const Names& parts, size_t used) {
  if (scopes_.empty()) return;
  const std::string& column = parts[used - 1];
  for (const auto& [relation, repeated] : scopes_.back().repeated) {
    if (HasName(repeated, column) && (used == 1 || Identifier(relation) == parts[used - 2])) {
      spark::FailAt(node, "AMBIGUOUS_REFERENCE", "More than one column is named `" + column + "`");
    }
  }
  if (parts.size() == 1 && scopes_.size() == 1 && HasName(scopes_[0].relations, column) &&
      !scopes_[0].open && !scopes_[0].joining && !HasName(scopes_[0].aliases, column) &&
      !HasColumn(scopes_[0], column)) {
    spark::FailAt(node, "UNRESOLVED_COLUMN", "`" + column + "` is a table, and not a column");
  }
}

// a.b.c is a column, perhaps with its relation before it, and then fields.
Expr Translator::NameOf(const Node& node) {
  Names parts = spark::DottedName(node);
  const auto member = [&](Expr base, const std::string& name) {
    return SparkCall("$member", ListOf(std::move(base), Constant(name)), Place(node));
  };
  if (parts.empty()) return member(Expression(node.children[0]), node.text);

  size_t used = 1;
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend() && used == 1 && parts.size() > 1;
       ++scope) {
    const auto view = scope->generated.find(spark::Lower(parts[0]));
    if (view != scope->generated.end() && HasName(view->second, parts[1]))
      parts[0] = scope->extended;
    for (size_t i = std::min<size_t>(parts.size() - 1, 3); i > 0; --i) {
      if (HasName(scope->relations, parts[i - 1])) used = i + 1;
    }
    if (scope->open && used == 1) used = parts.size();
  }

  CheckName(node, parts, used);

  const size_t prefix = parts.size() > 2 && Identifier(parts[0]) == "system"
                            ? 2
                            : parts.size() > 1 && Identifier(parts[0]) == "session";
  const std::string variable = spark::Lower(parts[prefix]);
  Expr value;
  if (context_ != nullptr && DatabricksSession::Of(Context()).variables.contains(variable) &&
      options_.schema.empty() && (used == 1 || prefix > 0) &&
      std::ranges::none_of(scopes_,
                           [&](const Scope& scope) { return HasColumn(scope, parts[0]); })) {
    value = SparkCall("$variable", ListOf(Constant(variable)), Place(node));
    used = prefix + 1;
  } else {
    value = ColumnRef({parts.begin(), parts.begin() + static_cast<ptrdiff_t>(used)});
    value->SetQueryLocation(Place(node));
  }
  for (; used < parts.size(); ++used) value = member(std::move(value), parts[used]);
  return value;
}

Expr Translator::CallOf(const Node& call) {
  if (spark::FindFunction(call.text).empty()) {
    if (call.text == "$session") return SparkCall(call.text, Expressions(call.children));
    if (call.text == "grouping" || call.text == "grouping_id") {
      Expr bits = make_uniq<duckdb::OperatorExpression>(ExpressionType::GROUPING_FUNCTION,
                                                        Expressions(call.children));
      return CastTo(call.text == "grouping" ? LogicalType::TINYINT : LogicalType::BIGINT,
                    std::move(bits));
    }
    if (const auto routine = FindRoutine(call.text)) return RoutineCall(call, *routine);
    spark::RefuseIfUnmatched(call.text);
    return NativeCall(call);
  }
  if ((spark::TraitsOf(call) & spark::kGenerator) != 0) {
    spark::FailAt(
        call, "UNSUPPORTED_GENERATOR",
        "`" + call.text + "` gives rows, so it must be a whole item of SELECT, or follow FROM");
  }
  const std::optional<Node> expanded = spark::Expanded(call, serial_);
  if (expanded) {
    if (most_nodes_ != 0) return Expression(*expanded);
    most_nodes_ = nodes_ + kFreeNodes;
    call.Any([&](const Node& /*part*/) { return (most_nodes_ += kNodesForEach) == 0; });
    const std::unique_ptr<size_t, void (*)(size_t*)> end(&most_nodes_,
                                                         [](size_t* most) { *most = 0; });
    return Expression(*expanded);
  }
  unsigned literals = 0;
  for (size_t i = 0; i < 2 && call.children.size() == 2; ++i) {
    if (call.children[i].kind == Kind::kLiteral && call.children[i].type.IsIntegral())
      literals |= i + 1;
  }
  return SparkCall(call.text, Expressions(call.children), Place(call), literals);
}

Expr Translator::NativeCall(const Node& call) {
  const std::string name =
      call.text.starts_with("duckdb.") ? call.text.substr(call.text.find('.') + 1) : call.text;
  if (call.Has(Kind::kWindow)) return WindowCall(call, name);
  if (call.Has(Kind::kIgnoreNulls)) spark::Refuse("IGNORE NULLS with `" + name + "`");
  const bool counts_rows = name == "count" && call.children.size() == 1 &&
                           call.children[0].kind == Kind::kLiteral &&
                           call.children[0].type != spark::kVoid && !call.Has(Kind::kDistinct);
  Expr result =
      counts_rows ? Call("count_star", {}) : Call(name.c_str(), Expressions(call.children));
  auto& function = result->Cast<duckdb::FunctionExpression>();
  if (name == call.text) {
    const std::vector<std::string_view> parts = spark::Split(name, ".");
    function.SetQualifiedName(engine::NameOf({parts.begin(), parts.end()}));
  }
  function.DistinctMutable() = call.Has(Kind::kDistinct);
  function.OrderByMutable()->orders = SortKeys(call.Find(Kind::kOrderBy), true);
  if (const Node* filter = call.Find(Kind::kFilter))
    function.FilterMutable() = Condition(filter->children[0]);
  result->SetQueryLocation(Place(call));
  return result;
}

Expr Translator::WindowCall(const Node& call, const std::string& name) {
  const Node& window = *call.Find(Kind::kWindow);
  if (!window.text.empty())
    spark::FailAt(window, "MISSING_WINDOW_SPECIFICATION",
                  "No WINDOW clause defines `" + window.text + "`");
  auto result = make_uniq<duckdb::WindowExpression>("", "", name);
  for (Expr& argument : Expressions(call.children))
    result->GetArgumentsMutable().emplace_back(std::move(argument));
  result->PartitionsMutable() = Expressions(window.children);
  result->OrderByMutable() = SortKeys(window.Find(Kind::kOrderBy), true);
  result->ArgOrdersMutable() = SortKeys(call.Find(Kind::kOrderBy), true);
  result->DistinctMutable() = call.Has(Kind::kDistinct);
  result->HasIgnoreNullsMutable() = result->IgnoreNullsMutable() = call.Has(Kind::kIgnoreNulls);
  if (const Node* filter = call.Find(Kind::kFilter))
    result->FilterMutable() = Condition(filter->children[0]);
  result->WindowStartMutable() = WindowBoundary::UNBOUNDED_PRECEDING;
  result->WindowEndMutable() = WindowBoundary::CURRENT_ROW_RANGE;
  if (const Node* frame = window.Find(Kind::kFrame)) {
    CheckFrame(window, *frame);
    const Node& start = frame->children[0];
    const Node& end = frame->children[1];
    const bool rows = frame->text == "ROWS";
    result->WindowStartMutable() = Boundary(start, rows);
    result->WindowEndMutable() = Boundary(end, rows);
    if (!start.children.empty())
      result->StartExprMutable() = Expression(DistanceOf(start, window, rows));
    if (!end.children.empty()) result->EndExprMutable() = Expression(DistanceOf(end, window, rows));
  }
  result->SetQueryLocation(Place(call));
  return result;
}

Expr Translator::SubqueryOf(const Node& node) {
  auto subquery = make_uniq<duckdb::SubqueryExpression>();
  subquery->SubqueryMutable() = make_uniq<duckdb::SelectStatement>();
  Context();
  ++subqueries_;
  subquery->SubqueryMutable()->node = QueryOf(node.children[0]);
  --subqueries_;
  subquery->GetSubqueryTypeMutable() =
      node.text == "exists" ? duckdb::SubqueryType::EXISTS : duckdb::SubqueryType::SCALAR;
  subquery->GetComparisonTypeMutable() = ExpressionType::INVALID;
  if (node.text == "in") {
    const Node& value = node.children[1];
    subquery->GetSubqueryTypeMutable() = duckdb::SubqueryType::ANY;
    subquery->GetComparisonTypeMutable() = ExpressionType::COMPARE_EQUAL;
    const bool is_row = value.IsCall("$row");
    auto sought = is_row ? Expressions(value.children) : ListOf(Expression(value));
    CoerceIn(node, sought, subquery->SubqueryMutable()->node);
    subquery->GetChildMutable() = is_row ? Call("row", std::move(sought)) : std::move(sought[0]);
  }
  subquery->SetQueryLocation(Place(node));
  return subquery;
}

// Gives both sides of IN the types in which Spark compares them.
void Translator::CoerceIn(const Node& node, Exprs& sought, Query& query) {
  const Columns columns = DescribeInScope(query->Copy()).value_or(Columns());
  if (columns.size() != sought.size()) return;
  std::vector<spark::Type> types;
  for (size_t i = 0; i < columns.size(); ++i) {
    spark::Type& type = types.emplace_back(SparkType(columns[i].type));
    if (type.Contains(spark::kStruct) || type == spark::kVoid) continue;
    sought[i] =
        SparkCall("$sought", ListOf(std::move(sought[i]), Constant(type.Sql())), Place(node));
    // DuckDB widens any other column as Spark does, so the type of what is sought can wait.
    if (!type.Contains(spark::kString) && !type.IsDatetime()) continue;
    const auto common = DescribeInScope(Select(ListOf(sought[i]->Copy()), nullptr));
    if (common) type = SparkType(common->front().type);
  }
  query = Widened(std::move(query), columns, types);
}

// Unless `by_value`, a key may be the number or the alias of a result column.
duckdb::vector<duckdb::OrderByNode> Translator::SortKeys(const Node* order, bool by_value) {
  duckdb::vector<duckdb::OrderByNode> keys;
  if (order == nullptr) return keys;
  for (const Node& key : order->children) {
    const Node& written = key.children[0];
    if (!by_value && written.kind == Kind::kLiteral && written.type == spark::kInt &&
        written.text[0] == '-') {
      spark::FailAt(written, "ORDER_BY_POS_OUT_OF_RANGE", "The numbers of columns start at 1");
    }
    Expr value = Expression(written);
    keys.emplace_back(
        key.text[0] == 'D' ? duckdb::OrderType::DESCENDING : duckdb::OrderType::ASCENDING,
        key.text.ends_with("LAST") ? duckdb::OrderByNullType::NULLS_LAST
                                   : duckdb::OrderByNullType::NULLS_FIRST,
        by_value ? SparkCall("$ordered", ListOf(std::move(value))) : std::move(value));
  }
  return keys;
}

}  // namespace lakelet::engine
