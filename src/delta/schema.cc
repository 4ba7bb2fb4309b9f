#include "delta/schema.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

// In the order of TypeId.
constexpr std::array<std::string_view, 14> kPrimitiveNames = {
    "byte",   "short",  "integer", "long",      "float",         "double",  "boolean",
    "string", "binary", "date",    "timestamp", "timestamp_ntz", "variant", "void"};

[[noreturn]] void ThrowTooDeep() {
  throw Error(ErrorKind::kLimit, "The schema is nested more than {} levels deep",
              limits::kDeltaSchemaDepth);
}

Type ParseType(simdjson::dom::element json, size_t depth);

Field ParseField(std::string_view name, simdjson::dom::element type, bool nullable, size_t depth) {
  Field field = PlainField(std::string(name), ParseType(type, depth + 1));
  field.nullable = nullable;
  return field;
}

bool FlagOrTrue(simdjson::dom::element object, std::string_view key) {
  bool flag = true;
  return object[key].get(flag) != simdjson::SUCCESS || flag;
}

Type ParseType(simdjson::dom::element json, size_t depth) {
  if (json.is_string()) return ParsePrimitive(json);
  if (depth > limits::kDeltaSchemaDepth) ThrowTooDeep();
  const std::string_view kind = json["type"];
  Type type;
  if (kind == "array") {
    type.id = TypeId::kArray;
    type.fields.push_back(
        ParseField("element", json["elementType"], FlagOrTrue(json, "containsNull"), depth));
  } else if (kind == "map") {
    type.id = TypeId::kMap;
    type.fields.push_back(ParseField("key", json["keyType"], false, depth));
    type.fields.push_back(
        ParseField("value", json["valueType"], FlagOrTrue(json, "valueContainsNull"), depth));
  } else if (kind == "udt") {
    type = ParseType(json["sqlType"], depth + 1);
    type.user_defined = simdjson::minify(json);
  } else {
    for (const simdjson::dom::element each : simdjson::dom::array(json["fields"])) {
      Field field = ParseField(each["name"], each["type"], FlagOrTrue(each, "nullable"), depth);
      if (simdjson::dom::object metadata; each["metadata"].get(metadata) == simdjson::SUCCESS) {
        for (const auto [key, value] : metadata) field.Set(key, simdjson::minify(value));
      }
      type.fields.push_back(std::move(field));
    }
  }
  return type;
}

template <class Schema>
auto* FindFieldIn(Schema& schema, const ColumnPath& path) {
  decltype(schema.fields.data()) field = nullptr;
  for (const std::string& name : path) {
    Schema& parent = field == nullptr ? schema : field->type;
    const std::optional<size_t> index = parent.Find(name);
    field = index ? &parent.fields[*index] : nullptr;
    if (field == nullptr) break;
  }
  return field;
}

}  // namespace

std::optional<size_t> Type::Find(std::string_view name) const {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (SameName(fields[i].name, name)) return i;
  }
  return std::nullopt;
}

std::optional<std::string> Field::Text(std::string_view key) const {
  const auto found = metadata.find(key);
  return found == metadata.end() ? std::nullopt : JsonText(found->second);
}

std::optional<int64_t> Field::Number(std::string_view key) const {
  return ParseInteger(Text(key).value_or(""));
}

Field PlainField(std::string name, Type type) {
  return {.name = name, .type = std::move(type), .physical_name = std::move(name)};
}

Type ParseSchema(std::string_view json) {
  try {
    simdjson::dom::parser parser;
    Type schema = ParseType(parser.parse(json.data(), json.size()), 0);
    if (schema.id == TypeId::kStruct) return schema;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::DEPTH_ERROR) ThrowTooDeep();
    throw Error(ErrorKind::kInvalidData, "The schema is damaged: {}", error.what());
  }
  throw Error(ErrorKind::kInvalidData, "The schema is not a struct");
}

std::string TypeJson(const Type& type) {
  if (!type.user_defined.empty()) return type.user_defined;
  if (!type.IsNested()) return JsonString(TypeName(type));
  JsonObject json;
  if (type.id == TypeId::kArray) {
    json.Text("type", "array").Raw("elementType", TypeJson(type.fields[0].type));
    return json.Flag("containsNull", type.fields[0].nullable).Json();
  }
  if (type.id == TypeId::kMap) {
    json.Text("type", "map").Raw("keyType", TypeJson(type.fields[0].type));
    json.Raw("valueType", TypeJson(type.fields[1].type));
    return json.Flag("valueContainsNull", type.fields[1].nullable).Json();
  }
  std::vector<std::string> fields;
  for (const Field& field : type.fields) {
    JsonObject metadata;
    for (const auto& [key, value] : field.metadata) metadata.Raw(key, value);
    JsonObject each;
    each.Text("name", field.name).Raw("type", TypeJson(field.type));
    fields.push_back(each.Flag("nullable", field.nullable).Raw("metadata", metadata.Json()).Json());
  }
  json.Text("type", "struct").Raw("fields", fmt::format("[{}]", fmt::join(fields, ",")));
  return json.Json();
}

Type ParsePrimitive(std::string_view name) {
  for (size_t i = 0; i < kPrimitiveNames.size(); ++i) {
    if (name == kPrimitiveNames[i]) return {.id = static_cast<TypeId>(i)};
  }
  if (name.starts_with("char(") || name.starts_with("varchar(")) return {.id = TypeId::kString};
  if (name == "decimal") return {.id = TypeId::kDecimal, .precision = 10};
  std::string digits(name);
  std::erase(digits, ' ');
  const size_t comma = digits.find(',');
  if (digits.starts_with("decimal(") && digits.ends_with(')') && comma != std::string::npos) {
    digits.pop_back();
    const int64_t precision = ParseInteger(digits.substr(8, comma - 8)).value_or(0);
    const int64_t scale = ParseInteger(digits.substr(comma + 1)).value_or(-1);
    if (precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision) {
      return {TypeId::kDecimal, static_cast<int>(precision), static_cast<int>(scale)};
    }
  }
  throw Error(ErrorKind::kUnsupported, "The type '{}' is not supported", name);
}

std::string TypeName(const Type& type) {
  if (type.id == TypeId::kDecimal) return fmt::format("decimal({},{})", type.precision, type.scale);
  if (!type.IsNested()) return std::string(kPrimitiveNames[static_cast<size_t>(type.id)]);
  std::vector<std::string> parts;
  parts.reserve(type.fields.size());
  for (const Field& field : type.fields) {
    parts.push_back((type.id == TypeId::kStruct ? field.name + ":" : "") + TypeName(field.type));
  }
  const std::string_view list = type.id == TypeId::kArray ? "array" : "map";
  return fmt::format("{}<{}>", type.id == TypeId::kStruct ? "struct" : list, fmt::join(parts, ","));
}

bool CanWiden(const Type& from, const Type& to) {
  const int whole_digits = to.precision - to.scale;
  if (from.IsInteger()) {
    if (to.id == TypeId::kDecimal) return whole_digits >= (from.id == TypeId::kLong ? 20 : 10);
    if (to.id == TypeId::kDouble) return from.id != TypeId::kLong;
    return to.IsInteger() && to.id > from.id;
  }
  if (from.id == TypeId::kDecimal) {
    return to.id == from.id && to.scale >= from.scale &&
           whole_digits >= from.precision - from.scale;
  }
  return (from.id == TypeId::kFloat && to.id == TypeId::kDouble) ||
         (from.id == TypeId::kDate && to.id == TypeId::kTimestampNtz);
}

bool AnyField(const Type& type, const std::function<bool(const Field&)>& test) {
  return std::ranges::any_of(
      type.fields, [&](const Field& field) { return test(field) || AnyField(field.type, test); });
}

const Field* FindField(const Type& schema, const ColumnPath& path) {
  return FindFieldIn(schema, path);
}

Field* FindField(Type& schema, const ColumnPath& path) {
  return FindFieldIn(schema, path);
}

}  // namespace lakelet::delta
