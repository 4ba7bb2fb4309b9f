// An input is a query or an expression in Spark SQL. It is parsed and its columns are named. Its
// calls are expanded, resolved and run, as the engine does with constants. What DuckDB would
// compute is NULL here.

#include <algorithm>

#include "../require.h"
#include "spark/functions/expansion.h"
#include "spark/functions/function.h"
#include "spark/syntax/parser.h"

namespace lakelet::spark {
namespace {

using fuzz::Attempt;
using fuzz::Require;

constexpr int64_t kValueSize = 20'000;
constexpr int kCalls = 300;

// Whether the engine can write the value to a column of the type. Returns its size.
size_t CheckShape(const Datum& value, const Type& type) {
  using Form = Datum::Form;
  if (value.IsNull()) return 1;
  const bool is_text = type == kString || type == kBinary || type == kVariant;
  const Form form = type.IsNested()     ? Form::kItems
                    : is_text           ? Form::kText
                    : type.IsFloating() ? Form::kReal
                                        : Form::kWhole;
  Require(value.Kind() == form && type != kVoid, "a value has the form of its type");
  if (type == kString) Require(MakeValid(value.Text()) == value.Text(), "a string is UTF-8");
  if (!type.IsNested()) return is_text ? value.Text().size() : 1;
  if (type == kStruct) Require(value.Items().size() >= type.Fields().size(), "no field is missing");
  const Type element = type == kMap ? Type::Struct(type.Fields()) : Type();
  size_t size = 1;
  for (size_t i = 0; i < (type == kStruct ? type.Fields().size() : value.Items().size()); ++i) {
    size += CheckShape(value[i], type == kMap ? element : type.Child(type == kStruct ? i : 0));
  }
  return size;
}

// One region, which moves its clocks twice a year.
bool Rules(const std::string& region, std::vector<int64_t>& times) {
  for (int64_t& time : times) {
    time += FloorMod(time / kDayMicros, 365) < 180 ? kHourMicros : 2 * kHourMicros;
  }
  return region == "Europe/Paris";
}

class Evaluator {
 public:
  Evaluator() : row_({.zone = FindZone("Europe/Paris", Rules), .rules = Rules}) {}

  void Visit(Node& root) {
    root.Walk([&](Node& node) {
      if (node.kind == Kind::kSelect) {
        for (const Node& item : node.children) Attempt([&] { ColumnName(item, row_); });
      }
      if (node.kind != Kind::kCall && node.kind != Kind::kCast) return true;
      Attempt([&] {
        const Term result = Evaluate(node);
        if (!result->value || result->value->IsNull()) return;
        ToText(*result->value, result->type, row_.SessionZone());
        LiteralText(*result->value, result->type, row_.SessionZone());
      });
      return false;
    });
  }

 private:
  Term Evaluate(const Node& node) {
    if (node.kind == Kind::kLiteral) {
      if (node.type == kVoid) return Constant({}, kVoid);
      const Term text = Constant(row_.Keep(node.text), node.type == kBinary ? kBinary : kString);
      return Run(CastTerm(text, node.type, row_));
    }
    if (node.kind == Kind::kNamed) return Evaluate(node.children[0]);
    if (node.kind == Kind::kCast) {
      return Call("$" + node.text,
                  {Evaluate(node.children[0]), Constant(row_.Keep(node.type.Sql()), kString)});
    }
    if (node.kind == Kind::kField) {
      return Call("$member", {Evaluate(node.children[0]), Constant(row_.Keep(node.text), kString)});
    }
    CheckSize(++calls_, kCalls);
    const bool is_known = node.kind == Kind::kCall && !FindFunction(node.text).empty();
    if (const auto expanded = is_known ? Expanded(node, serial_) : std::nullopt) {
      return Evaluate(*expanded);
    }
    Terms arguments;
    for (const Node& child : node.children) arguments.push_back(Evaluate(child));
    if (is_known) return Call(node.text, std::move(arguments));
    // A column, whose value is not known while the call is planned.
    return Term({.form = TermData::kArgument, .type = node.text.size() == 1 ? kInt : kString});
  }

  Term Call(const std::string& name, Terms arguments) {
    return Run(Resolve(name, std::move(arguments), row_));
  }

  Term Run(const Term& term) {
    if (term->form == TermData::kConstant || term->form == TermData::kArgument) return term;
    Datums values;
    std::vector<Type> types;
    for (const Term& child : term->children) {
      values.push_back(Run(child)->value.value_or(Datum()));
      types.push_back(child->type);
    }
    Datum value;
    if (term->name == "cast") value = Cast(values[0], types[0], term->type, row_);
    if (term->form == TermData::kKernel &&
        ((term->traits & kSeesNulls) != 0 || std::ranges::none_of(values, &Datum::IsNull))) {
      row_.arguments = row_.List(values).Items();
      row_.types = types;
      row_.result = term->type;
      row_.count = 1;
      value = RunKernel(term->kernel, term->traits, row_)[0];
    }
    CheckSize(CheckShape(value, term->type), kValueSize);
    return Constant(value, term->type);
  }

  Row row_;
  int serial_ = 0;
  int calls_ = 0;
};

void Run(const std::string& input) {
  const std::string sql = MakeValid(input);  // the engine takes no other
  Attempt([&] { ParseSchema(sql).Sql(); });
  Attempt([&] {
    const Tokens tokens = Tokenize(sql);
    Parser parser(tokens, [](const std::string& key) { return Literal(key); });
    Node root = parser.AtQuery() ? parser.Query() : parser.Expression();
    Evaluator().Visit(root);
  });
}

}  // namespace

// In place of the library's, whose limits allow a gigabyte. So an allocation that is large here has
// passed no check.
void CheckSize(Int128 size, int64_t limit) {
  if (size > std::min(limit, kValueSize)) throw Error(ErrorKind::kLimit, "Too large");
}

}  // namespace lakelet::spark

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::spark::Run(std::string(data, data + size));
  return 0;
}
