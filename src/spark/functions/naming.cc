// The names that Spark gives to columns without an alias.

#include <algorithm>

#include "spark/functions/expansion.h"
#include "spark/functions/function.h"

namespace lakelet::spark {
namespace {

// The type of an expression, where its form alone gives it away. Else VOID.
Type EvidentType(const Node& node) {
  if (node.kind == Kind::kLiteral || node.kind == Kind::kCast) return node.type;
  if (node.kind != Kind::kCall || FindFunction(node.text).empty()) return kVoid;
  const std::string_view result = Signature(FindFunction(node.text)[0]->signature).result;
  if (result == "date") return kDate;
  if (result == "timestamp") return kTimestamp;
  return result == "binary" ? kBinary : kVoid;
}

// Spark turns some calls into others, by the type of their arguments, before it names them.
std::string_view PatternByType(const Node& call) {
  if (call.children.size() != 2) return "";
  const Type first = EvidentType(call.children[0]);
  const Type second = EvidentType(call.children[1]);
  if (HasWord("+ -", call.text)) {
    const bool adds = call.text == "+";
    if (first == kDate && second == kInt) return adds ? "date_add($*)" : "date_sub($*)";
    if (first == kDate && second.Sql() == "INTERVAL DAY") {
      return adds ? "date_add($1, extractansiintervaldays($2))"
                  : "date_add($1, (- extractansiintervaldays($2)))";
    }
    if (second.IsInterval() && !first.IsInterval()) return "$1 $name $2";
  }
  if (HasWord("to_char to_varchar", call.text) && (first == kDate || first == kTimestamp))
    return "date_format($*)";
  if (call.text == "to_char" && first == kBinary)
    return call.children[1].text == "utf-8" ? "decode($*)" : "$2($1)";
  if (call.text == "to_varchar" && first == kBinary)
    return call.children[1].text == "utf-8" ? "$name($*)" : "$name($1)";
  if (HasWord("lpad rpad", call.text) && first == kBinary) return "$name($*, X'00')";
  return "";
}

// Writes an expression as Spark does in the name of a column.
class Naming {
 public:
  explicit Naming(Context& context) : context_(context) {}

  std::string Of(const Node& node) {
    switch (node.kind) {
      case Kind::kLiteral:
        return LiteralName(node);
      case Kind::kName:
        return std::ranges::count(variables_, Lower(node.text)) > 0 ? "namedlambdavariable()"
                                                                    : node.text;
      case Kind::kField:  // t.a is nearly always a table's column, and not a struct's field
        return node.children[0].kind == Kind::kName && variables_.empty()
                   ? node.text
                   : Of(node.children[0]) + "." + node.text;
      case Kind::kCast:
        if (node.children[0].kind == Kind::kLiteral && node.children[0].type == kVoid)
          return "NULL";
        return fmt::format("{}({} AS {})", Upper(node.text), Of(node.children[0]), node.type.Sql());
      case Kind::kNamed:
        return Of(node.children[0]) + " AS " + node.text;
      case Kind::kLambda:
        return LambdaName(node);
      case Kind::kSubquery:
        if (node.text == "in") return fmt::format("({} IN (listquery()))", Of(node.children[1]));
        return node.text.empty() ? "scalarsubquery()" : "exists()";
      case Kind::kCall:
        return CallName(node);
      case Kind::kSortKey:
        return Of(node.children[0]) + " " + node.text;
      case Kind::kBound:
        return node.children.empty() ? node.text : Of(node.children[0]) + " " + node.text;
      default:
        return node.children.empty() ? "*" : Join(Each(node.children), ", ");
    }
  }

 private:
  std::vector<std::string> Each(const Nodes& nodes) {
    std::vector<std::string> names;
    for (const Node& node : nodes) names.push_back(Of(node));
    return names;
  }

  std::string LiteralName(const Node& literal) {
    const Datum value =
        Cast(std::string_view(literal.text), kString, literal.type, context_, CastMode::kTry);
    return LiteralText(literal.type == kVoid ? Datum() : value, literal.type,
                       context_.SessionZone());
  }

  std::string LambdaName(const Node& lambda) {
    for (const Node& parameter : lambda.clauses) variables_.push_back(Lower(parameter.text));
    std::string name = fmt::format("lambdafunction({}, {})", Of(lambda.children[0]),
                                   Join(Each(lambda.clauses), ", "));
    variables_.resize(variables_.size() - lambda.clauses.size());
    return name;
  }

  std::string CallName(const Node& call) {
    const bool known = !FindFunction(call.text).empty() &&
                       ((TraitsOf(call) & kOrderedSet) == 0 || !call.Has(Kind::kOrderBy));
    const std::string_view pattern = PatternByType(call);
    if (!known || !pattern.empty()) return CallName(call, pattern);
    // A chain of operators is not copied at each of its links.
    const auto is_plain = [](const Node& argument) {
      return argument.kind != Kind::kArgument && argument.kind != Kind::kLambda;
    };
    if (std::ranges::all_of(call.children, is_plain)) {
      Node outline = CallOf(call.text, Nodes(call.children.size(), Literal("")), call.position);
      const std::string_view shown = Complete(outline).shown;
      if (outline.children.size() == call.children.size()) return CallName(call, shown);
    }
    Node whole = call;
    return CallName(whole, Complete(whole).shown);
  }

  std::string CallName(const Node& call, std::string_view pattern) {
    std::vector<std::string> arguments = Each(call.children);
    if (call.IsCall("$row")) arguments = Each(NamedStruct(call).children);
    if (call.Has(Kind::kDistinct) && !arguments.empty()) arguments[0].insert(0, "DISTINCT ");
    std::string name = HasWord("and or case in trim ltrim rtrim like", call.text)
                           ? KeywordName(call.text, arguments)
                           : "";
    if (name.empty()) name = Filled(pattern.empty() ? "$name($*)" : pattern, call.text, arguments);
    if (const Node* order = call.Find(Kind::kOrderBy)) {
      if (call.text == "string_agg") name.replace(0, call.text.size(), "listagg");
      name += " WITHIN GROUP (ORDER BY " + OrderedSetKeys(call, *order) + ")";
    }
    if (const Node* filter = call.Find(Kind::kFilter))
      name += " FILTER (WHERE " + Of(*filter) + ")";
    if (const Node* window = call.Find(Kind::kWindow))
      name += " OVER (" + WindowName(call, *window) + ")";
    return name;
  }

  std::string OrderedSetKeys(const Node& call, const Node& order) {
    if ((TraitsOf(call) & kOrderedSet) == 0) return Of(order);
    const Node& key = order.children[0];
    return Of(key.children[0]) + ((key.text[0] == 'D') != (call.text == "mode") ? " DESC" : "");
  }

  static std::string KeywordName(const std::string& word, std::vector<std::string> parts) {
    if (word == "case") {
      std::string name = "CASE";
      for (size_t i = 0; i < parts.size(); ++i) {
        name += (i % 2 == 1 ? " THEN " : i + 1 < parts.size() ? " WHEN " : " ELSE ") + parts[i];
      }
      return name + " END";
    }
    if (word == "like") {
      return parts[0] + " LIKE " + parts[1] +
             (parts.size() > 2 ? " ESCAPE '" + parts[2] + "'" : "");
    }
    if (word.ends_with("trim")) {
      const char* side = word == "trim" ? "BOTH" : word == "ltrim" ? "LEADING" : "TRAILING";
      return parts.size() == 2 ? fmt::format("TRIM({} {} FROM {})", side, parts[0], parts[1]) : "";
    }
    std::string name = parts[0];
    parts.erase(parts.begin());
    if (word == "in") return fmt::format("({} IN ({}))", name, Join(parts, ", "));
    for (const std::string& part : parts) name += fmt::format(" {} {})", Upper(word), part);
    return std::string(parts.size(), '(') + name;
  }

  static std::string Filled(std::string_view pattern, const std::string& function,
                            const std::vector<std::string>& arguments) {
    std::string name;
    for (Cursor cursor{pattern}; !cursor.rest.empty();) {
      if (cursor.TakeWord("$*")) {
        name += Join(arguments, ", ");
      } else if (const bool capitals = cursor.rest.starts_with("$N"); cursor.TakeWord("$name")) {
        name += capitals ? Upper(function) : function;
      } else if (cursor.Take('$')) {
        const std::string_view braces =
            cursor.Take('{') ? cursor.rest.substr(0, cursor.rest.find('}') + 1) : "";
        const size_t index = cursor.rest[0] - '1';
        name += index < arguments.size() ? arguments[index]
                                         : std::string(braces.substr(2, braces.size() - 3));
        cursor.rest.remove_prefix(std::max<size_t>(braces.size(), 1));
      } else {
        name += cursor.rest[0];
        cursor.rest.remove_prefix(1);
      }
    }
    return name;
  }

  std::string WindowName(const Node& call, const Node& window) {
    const Node* order = window.Find(Kind::kOrderBy);
    std::string name =
        window.children.empty() ? "" : "PARTITION BY " + Join(Each(window.children), ", ") + " ";
    if (order != nullptr) name += "ORDER BY " + Of(*order) + " ";
    if (const Node* frame = window.Find(Kind::kFrame)) {
      return name + frame->text + " BETWEEN " + Join(Each(frame->children), " AND ");
    }
    if (call.text == "lag" || call.text == "lead") {
      const std::string offset = (call.text == "lag" ? "-" : "") + Of(call.children[1]);
      return name + fmt::format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", offset);
    }
    if (order == nullptr) return name + "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    const bool by_rows =
        (TraitsOf(call) & kWindow) != 0 && !HasWord("cume_dist nth_value", call.text);
    return name + (by_rows ? "ROWS" : "RANGE") + " BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW";
  }

  Context& context_;
  std::vector<std::string> variables_;
};

}  // namespace

std::string ColumnName(const Node& expression, Context& context) {
  const bool named_cast =
      expression.kind == Kind::kCast ||
      (expression.kind == Kind::kCall && expression.children.size() == 1 &&
       !FindFunction(expression.text).empty() && FindFunction(expression.text)[0]->shown == "$1");
  const Node& shown = named_cast ? expression.children[0] : expression;
  if (shown.kind == Kind::kNamed || !DottedName(shown).empty()) return shown.text;
  return Naming(context).Of(expression);
}

}  // namespace lakelet::spark
