#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/json.h"

namespace lakelet::delta {

enum class TypeId : uint8_t {
  kByte,
  kShort,
  kInteger,
  kLong,
  kFloat,
  kDouble,
  kBoolean,
  kString,
  kBinary,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kVariant,
  kVoid,
  kDecimal,
  kArray,
  kMap,
  kStruct,
};

struct Field;

// A table's schema is a struct.
struct Type {
  TypeId id = TypeId::kStruct;
  int precision = 0;
  int scale = 0;
  std::vector<Field> fields;  // an array has `element`; a map has `key` and `value`
  std::string user_defined;   // the JSON of the Spark class that is stored as this type, if any

  bool IsNested() const { return id >= TypeId::kArray; }
  bool IsInteger() const { return id <= TypeId::kLong; }

  // The position of a field, whatever the case of its name.
  std::optional<size_t> Find(std::string_view name) const;
};

struct Field {
  std::string name;
  Type type;
  bool nullable = true;
  StringMap metadata;  // each value is JSON

  // What data files, statistics and partition values call it. Definition sets both.
  std::string physical_name;
  std::optional<int32_t> id;

  std::optional<std::string> Text(std::string_view key) const;
  std::optional<int64_t> Number(std::string_view key) const;
  void Set(std::string_view key, std::string json) { metadata[std::string(key)] = std::move(json); }
};

// The names that lead from the schema to a nested field.
using ColumnPath = std::vector<std::string>;

// Keys of field metadata.
namespace key {
inline constexpr std::string_view kComment = "comment";
inline constexpr std::string_view kDefault = "CURRENT_DEFAULT";
inline constexpr std::string_view kGenerated = "delta.generationExpression";
inline constexpr std::string_view kInvariants = "delta.invariants";
inline constexpr std::string_view kIdentityStart = "delta.identity.start";
inline constexpr std::string_view kIdentityStep = "delta.identity.step";
inline constexpr std::string_view kIdentityMark = "delta.identity.highWaterMark";
inline constexpr std::string_view kIdentityExplicit = "delta.identity.allowExplicitInsert";
inline constexpr std::string_view kMappingId = "delta.columnMapping.id";
inline constexpr std::string_view kPhysicalName = "delta.columnMapping.physicalName";
inline constexpr std::string_view kTypeChanges = "delta.typeChanges";
inline constexpr std::string_view kDeclaredText = "__CHAR_VARCHAR_TYPE_STRING";
}  // namespace key

// A field that files know by its own name.
Field PlainField(std::string name, Type type);

Type ParseSchema(std::string_view json);
std::string TypeJson(const Type& type);

// Reads a name such as "long" or "decimal(10,2)".
Type ParsePrimitive(std::string_view name);

// The protocol's name of a primitive type, and Spark's form for a nested one.
std::string TypeName(const Type& type);

// Whether the protocol lets a column change from one primitive type to the other.
bool CanWiden(const Type& from, const Type& to);

// Whether any field at any depth, array elements and map entries included, passes the test.
bool AnyField(const Type& type, const std::function<bool(const Field&)>& test);

// Null if there is none. A path enters an array by `element`, and a map by `key` or `value`.
const Field* FindField(const Type& schema, const ColumnPath& path);
Field* FindField(Type& schema, const ColumnPath& path);

}  // namespace lakelet::delta
