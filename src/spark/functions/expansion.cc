#include "spark/functions/expansion.h"

#include <algorithm>

#include "spark/compiled.h"
#include "spark/functions/function.h"
#include "spark/syntax/parser.h"

namespace lakelet::spark {
namespace {

struct Template {
  explicit Template(std::string_view sql) : body(ParseExpression(sql, /*macro=*/true)) {}
  Node body;
};

bool LambdasFit(const Node& call, const Signature& signature) {
  for (size_t i = 0; i < call.children.size(); ++i) {
    const Node& argument = call.children[i];
    const std::string_view wanted = signature.At(i).type;
    if (argument.kind == Kind::kLambda ? wanted != fmt::format("lambda{}", argument.clauses.size())
                                       : wanted.starts_with("lambda")) {
      return false;
    }
  }
  return true;
}

void PlaceArguments(Node& call, const Signature& signature) {
  const auto first_named = std::ranges::find(call.children, Kind::kArgument, &Node::kind);
  Nodes named(first_named, call.children.end());
  call.children.erase(first_named, call.children.end());
  for (size_t i = call.children.size(); i < signature.parameters.size(); ++i) {
    const Signature::Parameter& parameter = signature.parameters[i];
    const auto given = std::ranges::find_if(named, [&](const Node& argument) {
      return argument.kind == Kind::kArgument && SameWord(argument.text, parameter.name);
    });
    if (given != named.end()) {
      call.children.push_back(given->children[0]);
      named.erase(given);
    } else if (!parameter.default_value.empty()) {
      call.children.push_back(ParseExpression(parameter.default_value));
    } else {
      break;
    }
  }
  if (!named.empty()) {
    FailAt(named[0], "UNRECOGNIZED_PARAMETER_NAME",
           fmt::format("`{}` has no parameter `{}` at this place", call.text, named[0].text));
  }
}

// By the number of arguments.
const Function& RowFor(const Node& call) {
  std::vector<std::string> forms;
  for (const Function* function : FindFunction(call.text)) {
    const Signature signature(function->signature);
    if (signature.Takes(call.children.size()) && LambdasFit(call, signature)) return *function;
    forms.emplace_back(Trimmed(Split(function->signature, "->")[0]));
  }
  const bool has_lambda = std::ranges::count(call.children, Kind::kLambda, &Node::kind) > 0;
  FailAt(call, has_lambda ? "INVALID_LAMBDA_FUNCTION_CALL" : "WRONG_NUM_ARGS",
         fmt::format("`{}` takes ({})", call.text, Join(forms, ") or (")));
}

// Ranks and offsets have frames of their own.
bool TakesFrame(const Node& call, const Node& frame) {
  if (call.text == "nth_value") return true;
  return !HasWord("lag lead", call.text) &&
         frame.text == (call.text == "cume_dist" ? "RANGE" : "ROWS") &&
         frame.children[0].text == "UNBOUNDED PRECEDING" && frame.children[1].text == "CURRENT ROW";
}

void CheckClauses(const Node& call, unsigned traits) {
  const Node* window = call.Find(Kind::kWindow);
  const auto fail = [&](std::string_view error_class, std::string_view problem) {
    FailAt(call, error_class, fmt::format("`{}` {}", call.text, problem));
  };
  if ((traits & kWindow) != 0) {
    if (window == nullptr) fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "needs OVER");
    if (!window->Has(Kind::kOrderBy) && window->text.empty()) {
      fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "needs ORDER BY in its window");
    }
    if (const Node* frame = window->Find(Kind::kFrame); frame && !TakesFrame(call, *frame))
      fail("UNSUPPORTED_EXPR_FOR_WINDOW", "does not take this frame. Leave it out");
  } else if ((traits & kAggregate) == 0 && !call.clauses.empty()) {
    fail(window != nullptr ? "UNSUPPORTED_EXPR_FOR_WINDOW" : "INVALID_SQL_SYNTAX",
         "is not an aggregate");
  }
  if (window != nullptr && call.Has(Kind::kDistinct)) {
    fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "cannot have both DISTINCT and OVER");
  }
  if (call.Has(Kind::kOrderBy) && !HasWord("listagg string_agg", call.text)) {
    fail("INVALID_SQL_SYNTAX", "does not take WITHIN GROUP");
  }
}

// Turns the clauses that are other spellings of arguments into arguments.
void AbsorbClauses(Node& call, unsigned traits) {
  const Node* order = call.Find(Kind::kOrderBy);
  if ((traits & kOrderedSet) != 0 && order != nullptr && order->children.size() == 1) {
    call.children.push_back(order->children[0].children[0]);
    call.children.push_back(
        Literal(order->children[0].text[0] == 'D' ? "true" : "false", kBoolean));
    std::erase_if(call.clauses, [](const Node& clause) { return clause.kind == Kind::kOrderBy; });
    call.text.insert(0, "$");
  }
  if ((traits & kAggregate) != 0 && std::erase_if(call.clauses, [](const Node& clause) {
                                      return clause.kind == Kind::kIgnoreNulls;
                                    }) > 0) {
    if (HasWord("collect_list array_agg collect_set", call.text)) return;
    if (!HasWord("first last first_value last_value any_value", call.text)) {
      Refuse(fmt::format("IGNORE NULLS with `{}`", call.text));
    }
    call.children.push_back(Literal("true", kBoolean));
  }
}

// variant_get(parse_json(text), '$.a') need not write the variant, only to read it again.
std::optional<Node> WithoutParsing(const Node& call) {
  if (!HasWord("variant_get try_variant_get", call.text) || !call.clauses.empty())
    return std::nullopt;
  const Node& variant = call.children[0];
  const Node& path = call.children[1];
  if (!variant.IsCall("parse_json") || variant.children.size() != 1 || !variant.clauses.empty() ||
      path.kind != Kind::kLiteral || path.type != kString) {
    return std::nullopt;
  }
  Nodes arguments = variant.children;
  arguments.insert(arguments.end(), call.children.begin() + 1, call.children.end());
  return CallOf("$" + call.text, std::move(arguments), call.position);
}

class Filling {
 public:
  Filling(const Node& call, unsigned traits, int& serial)
      : call_(call), aggregates_((traits & (kAggregate | kWindow)) != 0), serial_(serial) {}

  Node Fill(Node node) const {
    if (node.kind == Kind::kLambda) {
      for (Node& parameter : node.clauses) {
        const Node variable(Kind::kVariable, fmt::format("lakelet:{}", ++serial_));
        Substitute(node.children[0], parameter.text, variable);
        parameter = variable;
      }
    }
    if (node.kind == Kind::kName && IsArgument(node)) return Argument(node);
    node.position = call_.position;
    for (Node& clause : node.clauses) clause = Fill(std::move(clause));
    if (!node.children.empty() && node.children.back().text == "$all") {
      node.children.pop_back();
      for (Node& child : node.children) child = Fill(std::move(child));
      node.children.insert(node.children.end(), call_.children.begin(), call_.children.end());
    } else {
      for (Node& child : node.children) child = Fill(std::move(child));
    }
    if (node.kind != Kind::kCall) return node;
    if (IsArgument(node)) return Applied(Argument(node), node.children);
    if (aggregates_ && node.text.starts_with("duckdb.")) AddClauses(node);
    return node;
  }

 private:
  static bool IsArgument(const Node& node) {
    return node.text.size() == 2 && node.text[0] == '$' && IsDigit(node.text[1]);
  }

  const Node& Argument(const Node& node) const { return call_.children.at(node.text[1] - '1'); }

  static Node Applied(const Node& lambda, const Nodes& values) {
    Node body = lambda.children[0];
    for (size_t i = 0; i < values.size(); ++i) Substitute(body, lambda.clauses[i].text, values[i]);
    return body;
  }

  void AddClauses(Node& aggregate) const {
    for (const Node& clause : call_.clauses) {
      const auto own = std::ranges::find(aggregate.clauses, clause.kind, &Node::kind);
      if (own == aggregate.clauses.end()) {
        aggregate.clauses.push_back(clause);
      } else if (clause.kind == Kind::kFilter) {
        own->children = NodesOf(CallOf("and", NodesOf(own->children[0], clause.children[0])));
      }
    }
  }

  const Node& call_;
  bool aggregates_;
  int& serial_;
};

}  // namespace

const Function& Complete(Node& call) {
  const Function& function = RowFor(call);
  PlaceArguments(call, Signature(function.signature));
  return function;
}

Node NamedStruct(const Node& call) {
  Nodes arguments;
  for (const Node& field : call.children) {
    const bool named =
        field.kind == Kind::kName || field.kind == Kind::kField || field.kind == Kind::kNamed;
    arguments.push_back(
        Literal(named ? field.text : fmt::format("col{}", (arguments.size() / 2) + 1)));
    arguments.push_back(field);
  }
  return CallOf("named_struct", std::move(arguments), call.position);
}

unsigned TraitsOf(const Node& node) {
  if (node.kind != Kind::kCall) return 0;
  const auto rows = FindFunction(node.text);
  return rows.empty() ? 0 : rows[0]->traits;
}

std::optional<Node> Expanded(const Node& original, int& serial) {
  const Function& chosen = RowFor(original);
  if (std::optional<Node> direct = WithoutParsing(original)) return direct;
  const Signature signature(chosen.signature);
  const size_t count = original.children.size();
  const bool complete =
      (count >= signature.parameters.size() || signature.At(count).default_value.empty()) &&
      std::ranges::count(original.children, Kind::kArgument, &Node::kind) == 0;
  const bool names_fields = HasWord("struct $row arrays_zip", original.text);
  if (complete && chosen.macro.empty() && original.clauses.empty() && !names_fields)
    return std::nullopt;

  Node call = original;
  AbsorbClauses(call, chosen.traits);
  const Function& function = Complete(call);
  CheckClauses(call, function.traits);
  if (call.text == "arrays_zip") {
    for (size_t i = 0; i < count; ++i) {
      const std::vector<std::string> name = DottedName(call.children[i]);
      call.children.push_back(Literal(name.empty() ? std::to_string(i) : name.back()));
    }
    call.text = "$zip";
    return call;
  }
  if (names_fields) return NamedStruct(call);
  // Each use of a macro's argument is evaluated anew, which would draw several random numbers.
  const auto is_volatile = [](const Node& node) { return (TraitsOf(node) & kVolatile) != 0; };
  if (call.text == "between" && call.children[0].Any(is_volatile)) {
    call.text = "$between";
    return call;
  }
  if (function.macro.empty()) return call;
  return Filling(call, function.traits, serial).Fill(Compiled<Template>(function.macro).body);
}

void Substitute(Node& body, const std::string& name, const Node& value) {
  const auto is_name = [&](const Node& node) {
    return (node.kind == Kind::kName || node.kind == Kind::kVariable) && SameWord(node.text, name);
  };
  body.Walk([&](Node& node) {
    if (!is_name(node))
      return node.kind != Kind::kLambda || std::ranges::none_of(node.clauses, is_name);
    node = NamedAs(node.text, value);
    return false;
  });
}

}  // namespace lakelet::spark
