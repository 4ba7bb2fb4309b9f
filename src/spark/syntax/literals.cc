// Types, literals and parameters.

#include <algorithm>
#include <array>
#include <cmath>

#include "spark/errors.h"
#include "spark/intervals.h"
#include "spark/syntax/parser.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, TypeId>>({
    {"string", kString},
    {"int integer", kInt},
    {"bigint long", kLong},
    {"double", kDouble},
    {"boolean", kBoolean},
    {"date", kDate},
    {"timestamp timestamp_ltz", kTimestamp},
    {"timestamp_ntz", kTimestampNtz},
    {"tinyint byte", kByte},
    {"smallint short", kShort},
    {"float real", kFloat},
    {"binary", kBinary},
    {"variant", kVariant},
    {"void", kVoid},
});

constexpr std::string_view kUnitWords =
    "year years month months week weeks day days hour hours minute minutes second seconds "
    "millisecond milliseconds microsecond microseconds";

std::optional<int> UnitOf(std::string_view word) {
  for (int unit = kYear; unit <= kSecond; ++unit) {
    if (UnitName(unit) == word) return unit;
  }
  return std::nullopt;
}

// A decimal has as many digits as were written.
Node DecimalLiteral(std::string_view text) {
  const Numeral number = *Numeral::Parse(text);
  const size_t exponent = std::min(text.find('e'), text.size());
  const auto written = static_cast<int64_t>(exponent - std::min(text.find('.'), exponent - 1) - 1);
  const int64_t shift =
      exponent < text.size() ? ParseInteger(text.substr(exponent + 1)).value_or(0) : 0;
  const auto scale = static_cast<int>(std::clamp<int64_t>(written - shift, 0, 1000));
  const Type type = Type::Decimal(std::max(number.point, 0) + scale, scale);
  return Literal(number.Plain(scale), type);
}

}  // namespace

Type Parser::DataType() {
  const Nesting nesting(*this);
  if (Take("struct <>")) return Type::Struct({});
  const std::string name = Lower(Name());
  if (!HasWord("array map struct", name)) return SimpleType(name);
  if (!Take("<")) FailHere("INCOMPLETE_TYPE_DEFINITION", "Expected < and the types within");
  Type type =
      name == "struct" ? Type::Struct(At(">") ? std::vector<Field>() : Fields()) : DataType();
  if (name == "array") type = Type::Array(type);
  if (name == "map") {
    Expect(",");
    type = Type::Map(type, DataType());
  }
  Expect(">");
  return type;
}

std::vector<Field> Parser::Fields() {
  std::vector<Field> fields;
  do {
    std::string name = Name();
    Take(":");
    fields.push_back({std::move(name), DataType()});
    Take("not null");
    if (Take("comment")) Text();
  } while (Take(","));
  return fields;
}

int Parser::Size() {
  const std::optional<int64_t> size = ParseInteger(Peek().text);
  if (Peek().form != Token::kNumber || !size || *size > INT32_MAX) Reject("a whole number");
  Next();
  return static_cast<int>(*size);
}

Type Parser::SimpleType(const std::string& name) {
  if (name == "timestamp" && Take("without time zone")) return kTimestampNtz;
  for (const auto& [names, id] : kTypeNames) {
    if (!HasWord(names, name)) continue;
    if (At("collate")) Refuse("collations");
    return id;
  }
  if (name == "interval") return IntervalUnits().value_or(kCalendar);
  if (HasWord("decimal dec numeric", name)) {
    if (!Take("(")) return kDecimal;
    const int precision = Size();
    const int scale = Take(",") ? Size() : 0;
    Expect(")");
    return Type::Decimal(precision, scale);
  }
  if (HasWord("varchar char character", name)) {
    if (!Take("("))
      FailHere("DATATYPE_MISSING_SIZE", Upper(name) + " needs a length. Or use STRING");
    Type type(kString);
    type.length = name == "varchar" ? Size() : -Size();
    Expect(")");
    return type;
  }
  --at_;
  FailHere(name == "time" ? "UNSUPPORTED_TIME_TYPE" : "UNSUPPORTED_DATATYPE",
           "Spark has no type " + Upper(name));
}

std::optional<Type> Parser::IntervalUnits() {
  const std::optional<int> first = UnitOf(Peek().key);
  if (!first) return std::nullopt;
  Next();
  if (!Take("to")) return Type::Interval(*first, *first);
  const std::optional<int> last = UnitOf(Peek().key);
  if (!last || *last <= *first || (*last < kDay) != (*first < kDay)) Reject("a smaller unit");
  Next();
  return Type::Interval(*first, *last);
}

std::optional<Node> Parser::Constant() {
  const Token& token = Peek();
  if (token.form == Token::kNumber) return Number(false);
  if (token.form == Token::kText) return Literal(Text());
  if (At(":") || At("?")) return Parameter();
  if (Take("null")) return Literal("", kVoid);
  if (At("true") || At("false")) return Literal(Next().key, kBoolean);
  const Token& amount = Peek(HasWord("- +", Peek(1).key) ? 2 : 1);
  if (At("interval") && (amount.form == Token::kText || amount.form == Token::kNumber)) {
    return Interval();
  }
  if (Peek(1).form != Token::kText || token.form != Token::kWord) return std::nullopt;
  if (!HasWord("x date time timestamp timestamp_ltz timestamp_ntz", token.key)) {
    FailHere("UNSUPPORTED_TYPED_LITERAL", "There are no literals of the type " + token.text);
  }
  if (Take("x")) {
    const std::optional<std::string> bytes = Unhex(Peek().text);
    if (!bytes) FailHere("INVALID_TYPED_LITERAL", "These are not hexadecimal digits");
    Next();
    return Literal(*bytes, kBinary);
  }
  const Type type = Take("time") ? kTime : SimpleType(Next().key);
  const std::string& text = Peek().text;
  const bool valid = type == kDate ? ParseDate(text).has_value() : ParseTimestamp(text).has_value();
  if (!valid && !HasWord("epoch now today yesterday tomorrow", Lower(text))) {
    FailHere("INVALID_TYPED_LITERAL", fmt::format("'{}' is not a valid {}", text, type.Sql()));
  }
  return Literal(Next().text, type);
}

Node Parser::Number(bool negative) {
  std::string text = (negative ? "-" : "") + Lower(Peek().text);
  const size_t end = text.find_last_of(".0123456789") + 1;
  const std::string suffix = text.substr(end);
  text.resize(end);
  const std::optional<int64_t> whole = ParseInteger(text);
  Type type = suffix == "f" ? kFloat : kDouble;
  if (HasWord("y s l", suffix)) {
    type = static_cast<TypeId>(kByte + std::string_view("ysil").find(suffix));
  } else if (suffix.empty() && whole) {
    type = FitsBits(*whole, 32) ? kInt : kLong;
  } else if (suffix == "bd" || (suffix.empty() && text.find('e') == std::string::npos)) {
    Next();
    return DecimalLiteral(text);
  }
  if (type.IsIntegral() ? !whole || !FitsBits(*whole, type.Bits())
                        : std::isinf(ParseDouble(text, type == kFloat).value_or(INFINITY))) {
    FailHere("INVALID_NUMERIC_LITERAL_RANGE", fmt::format("{} is not a {}", text, type.Sql()));
  }
  Next();
  return Literal(type.IsIntegral() ? std::to_string(*whole) : text, type);
}

Node Parser::Interval() {
  Expect("interval");
  const auto literal = [](int64_t amount, const Type& type) {
    return Literal(IntervalText(amount, type), type);
  };
  const auto at_amount = [&] {
    const size_t sign = HasWord("- +", Peek().key) ? 1 : 0;
    return (Peek(sign).form == Token::kText || Peek(sign).form == Token::kNumber) &&
           HasWord(kUnitWords, Peek(sign + 1).key);
  };
  std::string amounts = at_amount() ? "" : Text();
  while (at_amount()) {
    const bool negative = TakeOneOf("- +") == "-";
    std::string amount(Trimmed(Next().text));
    if (negative) amount = amount.starts_with('-') ? amount.substr(1) : "-" + amount;
    if (amounts.empty() && Peek(1).key == "to") {
      const std::optional<Type> type = IntervalUnits();
      const std::optional<int64_t> total = type ? ParseIntervalFields(amount, *type) : std::nullopt;
      if (!total) FailHere("INVALID_INTERVAL_FORMAT", "'" + amount + "' does not have these units");
      return literal(*total, *type);
    }
    amounts += fmt::format(" {} {}", amount, Next().key);
  }
  const std::optional<WrittenSpan> written = ParseSpan(amounts);
  if (!written) FailHere("INVALID_TYPED_LITERAL", "'" + amounts + "' is not a valid interval");
  const auto& [span, first, last] = *written;
  if ((first < kDay) != (last < kDay)) {
    FailHere("INVALID_INTERVAL_FORMAT",
             "One interval cannot have both months and days. Add them one after the other");
  }
  return literal(first < kDay ? span.months : LocalTime(span.days, span.micros),
                 Type::Interval(first, last));
}

Node Parser::Parameter() {
  const size_t position = Peek().start;
  const std::string key = Take(":") ? Name() : Next().text;
  std::optional<Node> value = parameters_ ? parameters_(key) : std::nullopt;
  if (!value) {
    throw PlacedError(
        Classified("UNBOUND_SQL_PARAMETER", "No value was given for the parameter " + key),
        position);
  }
  return std::move(*value);
}

}  // namespace lakelet::spark
