#include "parquet/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lakelet::parquet {
namespace {

std::string_view UnitName(int scale) {
  constexpr std::array kNames{"s", "ms", "us", "ns"};
  return kNames.at(static_cast<size_t>(scale / 3));
}

std::string ArrowFieldName(const Field& field) {
  return fmt::format("{}: {}{}", field.name, ArrowTypeName(field),
                     field.nullable ? "" : " not null");
}

// Arrow shows the name of each part of a map unless it is the usual one.
std::string UnusualName(std::string_view name, std::string_view usual) {
  return name == usual ? "" : fmt::format(" ('{}')", name);
}

template <class Spell>
std::string JoinChildren(const Field& field, Spell spell) {
  std::string text;
  for (const Field& child : field.children) {
    if (&child != field.children.data()) text += ", ";
    text += spell(child);
  }
  return text;
}

}  // namespace

std::string StoredTypeName(const Type& leaf) {
  switch (leaf.kind) {
    case Kind::kNull:
      return "null";
    case Kind::kBool:
      return "bool";
    case Kind::kInteger:
      return fmt::format("{}int{}", leaf.is_unsigned ? "u" : "", leaf.width);
    case Kind::kFloat:
      if (leaf.width == 16) return "halffloat";
      return leaf.width == 32 ? "float" : "double";
    case Kind::kDecimal:
      return fmt::format("decimal{}({}, {})", leaf.width > 38 ? 256 : 128, leaf.width, leaf.scale);
    case Kind::kString:
      return "string";
    case Kind::kJson:
      return "extension<arrow.json>";
    case Kind::kUuid:
      return "extension<arrow.uuid>";
    case Kind::kBinary:
      return "binary";
    case Kind::kFixedBinary:
      return fmt::format("fixed_size_binary[{}]", leaf.width);
    case Kind::kDate:
      return "date32[day]";
    case Kind::kTime:
      return fmt::format("time{}[{}]", leaf.scale > 3 ? 64 : 32, UnitName(leaf.scale));
    case Kind::kTimestamp:
      return fmt::format("timestamp[{}{}]", UnitName(leaf.scale), leaf.is_utc ? ", tz=UTC" : "");
    case Kind::kList:
      return "list";
    case Kind::kMap:
      return "map";
    case Kind::kStruct:
      return "struct";
  }
  return {};
}

std::string StoredTypeName(const Field& field) {
  if (!field.IsNested()) return StoredTypeName(field.type);
  const auto spell = [&](const Field& child) {
    return (field.type.kind == Kind::kStruct ? child.name + ": " : "") + StoredTypeName(child);
  };
  return fmt::format("{}<{}>", StoredTypeName(field.type), JoinChildren(field, spell));
}

std::string ArrowTypeName(const Field& field) {
  const ArrowHint& hint = field.arrow;
  if (!hint.extension.empty()) return fmt::format("extension<{}>", hint.extension);
  std::string name = hint.name.empty() ? StoredTypeName(field.type) : hint.name;
  if (!field.IsNested()) return name;
  if (field.type.kind != Kind::kMap) {
    return fmt::format("{}<{}>{}", name, JoinChildren(field, ArrowFieldName), hint.detail);
  }
  const Field& key = field.children[0];
  const Field& value = field.children[1];
  return fmt::format("map<{}{}, {}{}{}{}>", ArrowTypeName(key), UnusualName(key.name, "key"),
                     ArrowTypeName(value), UnusualName(value.name, "value"), hint.detail,
                     UnusualName(field.name, "entries"));
}

bool HasArrowMeaning(const Field& field) {
  return field.arrow.adds_meaning || std::ranges::any_of(field.children, HasArrowMeaning);
}

std::string_view PhysicalName(Physical physical) {
  constexpr std::array kNames{"BOOLEAN", "INT32",  "INT64",      "INT96",
                              "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
  return kNames.at(static_cast<size_t>(physical));
}

}  // namespace lakelet::parquet
