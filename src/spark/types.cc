#include "spark/types.h"

#include <algorithm>
#include <array>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"void",          "boolean",   "tinyint", "smallint", "int",      "bigint",
     "decimal",       "float",     "double",  "string",   "binary",   "date",
     "timestamp_ntz", "timestamp", "time(6)", "interval", "interval", "interval",
     "variant",       "array",     "map",     "struct"});

std::string Spelled(const Type& type, bool as_sql) {
  std::string text(kNames[type.id]);
  if (type == kDecimal) text += fmt::format("({},{})", type.precision, type.scale);
  if (type.IsInterval()) {
    text += fmt::format(" {}", UnitName(type.first_unit));
    if (type.last_unit != type.first_unit) text += fmt::format(" to {}", UnitName(type.last_unit));
  }
  if (as_sql) text = Upper(text);
  if (!type.IsNested()) return text;
  std::vector<std::string> parts;
  for (const auto& [name, child] : type.Fields()) {
    const std::string label = as_sql ? QuotedName(name) + ": " : name + ":";
    parts.push_back((type == kStruct ? label : "") + Spelled(child, as_sql));
  }
  return fmt::format("{}<{}>", text, Join(parts, as_sql ? ", " : ","));
}

bool SameShape(const Type& left, const Type& right) {
  return left.IsNested() && left.id == right.id && left.Fields().size() == right.Fields().size();
}

bool EachField(const Type& from, const Type& to, bool (*allowed)(const Type&, const Type&)) {
  return SameShape(from, to) &&
         std::ranges::equal(from.Fields(), to.Fields(), allowed, &Field::type, &Field::type);
}

Type CommonNumber(const Type& left, const Type& right) {
  const TypeId higher = std::max(left.id, right.id);
  if (higher > kDecimal) return kDouble;
  if (higher < kDecimal) return higher;
  const Type a = AsDecimal(left);
  const Type b = AsDecimal(right);
  const int whole = std::max(a.precision - a.scale, b.precision - b.scale);
  const int scale = std::min<int>(std::max(a.scale, b.scale), kMaxPrecision - whole);
  return Type::Decimal(whole + scale, scale);
}

}  // namespace

std::string_view UnitName(int unit) {
  return std::array{"year", "month", "day", "hour", "minute", "second"}.at(unit);
}

Type::Type(TypeId kind)
    : id(kind),
      precision(kind == kDecimal ? 10 : 0),
      first_unit(kind == kDayTime ? kDay : kYear),
      last_unit(kind == kDayTime ? kSecond : kMonth) {}
Type::Type(const Type& other) = default;
Type::Type(Type&& other) noexcept = default;
Type& Type::operator=(const Type& other) = default;
Type& Type::operator=(Type&& other) noexcept = default;
Type::~Type() = default;

Type Type::Decimal(int precision, int scale) {
  if (precision > kMaxPrecision || scale > precision) {
    Fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
         "DECIMAL({},{}) is not possible: a decimal has up to 38 digits", precision, scale);
  }
  Type type(kDecimal);
  type.precision = std::max(precision, 1);
  type.scale = scale;
  return type;
}

Type Type::Interval(int first_unit, int last_unit) {
  Type type(first_unit < kDay ? kYearMonth : kDayTime);
  type.first_unit = first_unit;
  type.last_unit = last_unit;
  return type;
}

Type Type::Array(const Type& element) {
  return Type(kArray).WithFields({{"element", element}});
}

Type Type::Map(const Type& key, const Type& value) {
  return Type(kMap).WithFields({{"key", key}, {"value", value}});
}

Type Type::Struct(std::vector<Field> fields) {
  return Type(kStruct).WithFields(std::move(fields));
}

const std::vector<Field>& Type::Fields() const {
  static const std::vector<Field> none;
  return fields_ ? *fields_ : none;
}

const Type& Type::Child(size_t index) const {
  return Fields().at(index).type;
}

Type Type::WithFields(std::vector<Field> fields) const {
  Type type(id);
  type.fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

bool Type::Contains(TypeId kind) const {
  return id == kind ||
         std::ranges::any_of(Fields(), [&](const Field& each) { return each.type.Contains(kind); });
}

bool Type::operator==(const Type& other) const {
  return id == other.id && precision == other.precision && scale == other.scale &&
         first_unit == other.first_unit && last_unit == other.last_unit &&
         std::ranges::equal(Fields(), other.Fields(), [](const Field& a, const Field& b) {
           return a.name == b.name && a.type == b.type;
         });
}

std::string Type::Sql() const {
  return Spelled(*this, true);
}

std::string Type::Name() const {
  return Spelled(*this, false);
}

Type AsDecimal(const Type& type) {
  return type.IsIntegral() ? Type::Decimal(std::array{3, 5, 10, 20}[type.id - kByte], 0) : type;
}

Type AdjustedDecimal(int precision, int scale) {
  if (precision <= kMaxPrecision) return Type::Decimal(precision, scale);
  return Type::Decimal(kMaxPrecision,
                       std::max(kMaxPrecision - (precision - scale), std::min(scale, 6)));
}

std::optional<Type> CommonType(const Type& left, const Type& right, bool from_text) {
  if (left == right || right == kVoid) return left;
  if (left == kVoid) return right;
  if (left.IsNumeric() && right.IsNumeric()) return CommonNumber(left, right);
  if (left.IsDatetime() && right.IsDatetime()) return std::max(left.id, right.id);
  if (left.IsInterval() && left.id == right.id) {
    return Type::Interval(std::min(left.first_unit, right.first_unit),
                          std::max(left.last_unit, right.last_unit));
  }
  if (from_text && (left == kString || right == kString)) {
    const Type& other = left == kString ? right : left;
    if (other.IsNumeric()) return other.IsIntegral() ? kLong : kDouble;
    return other.id <= kTime ? std::optional(other) : std::nullopt;
  }
  if (!SameShape(left, right)) return std::nullopt;
  std::vector<Field> fields = left.Fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> common = CommonType(fields[i].type, right.Child(i), from_text);
    if (!common || !SameWord(fields[i].name, right.Fields()[i].name)) return std::nullopt;
    fields[i].type = *common;
  }
  return left.WithFields(std::move(fields));
}

bool CanCast(const Type& from, const Type& to) {
  const auto either = [&](const auto& pair) { return pair(from, to) || pair(to, from); };
  if (to == kString || (from == kString && to != kVoid && !to.IsNested())) return true;
  if (from == kVariant) return to != kVoid && !to.IsInterval() && to != kCalendar;
  if (to == kVariant) {
    return from.id <= kTimestamp || (from == kArray && CanCast(from.Child(0), to));
  }
  return EachField(from, to, CanCast) || (!from.IsNested() && CanAssign(from, to)) ||
         either([](const Type& a, const Type& b) {
           return (a.IsNumeric() && (b == kBoolean || b == kTimestamp)) ||
                  (a.IsNumeric() && !a.IsFloating() && b.IsInterval());
         });
}

bool CanAssign(const Type& from, const Type& to) {
  if (from.IsNested()) return EachField(from, to, CanAssign);
  return from.id == to.id || from == kVoid || to == kString ||
         (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime());
}

}  // namespace lakelet::spark
