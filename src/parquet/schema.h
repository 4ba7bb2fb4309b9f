#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakelet::parquet {

// How a leaf column's values are laid out. The numbers are the format's.
enum class Physical : uint8_t {
  kBoolean,
  kInt32,
  kInt64,
  kInt96,
  kFloat,
  kDouble,
  kByteArray,
  kFixedLenByteArray
};

enum class Kind : uint8_t {
  kNull,
  kBool,
  kInteger,
  kFloat,
  kDecimal,
  kString,
  kJson,
  kUuid,
  kBinary,
  kFixedBinary,
  kDate,
  kTime,
  kTimestamp,
  kList,
  kMap,
  kStruct,
};

// What values mean, by the Parquet schema alone. Members that a kind does not use keep their
// defaults, so equal types compare equal however they were written.
struct Type {
  Kind kind = Kind::kNull;
  int width = 0;  // bits of an integer or float, digits of a decimal, bytes of a fixed binary
  int scale = 0;  // digits after the point: of a decimal, or of the seconds of a time or timestamp
  bool is_unsigned = false;
  bool is_utc = false;  // a timestamp that is an instant, and not a reading of a local clock

  bool operator==(const Type&) const = default;
};

// Where Arrow sees a field otherwise than its `Type` says, mostly by the `ARROW:schema` key.
struct ArrowHint {
  std::string name;           // the whole type, such as "large_string"; for a list, its first word
  std::string detail;         // "[3]" for a list of fixed size, ", keys_sorted" for a map
  std::string extension;      // what stands inside "extension<>"
  bool adds_meaning = false;  // more than a layout in memory: a duration, a time zone, a dictionary

  bool operator==(const ArrowHint&) const = default;
};

struct Field {
  std::string name;
  Type type;
  bool nullable = true;
  std::vector<Field> children;  // a struct's fields, a list's element, or a map's key and value
  ArrowHint arrow;
  std::optional<int32_t> id;  // the writer's field id
  size_t column = 0;          // the first leaf column at or under this field
  int definition_level = 0;   // the lowest at which this field has a value
  int repetition_level = 0;   // how many lists and maps it is inside

  bool IsNested() const { return type.kind >= Kind::kList; }
  bool operator==(const Field&) const = default;
};

// A leaf of the schema. Each row group has one chunk of each, in this order.
struct Column {
  std::string path;  // the names from the root, joined by dots
  Physical physical = Physical::kBoolean;
  Type type;
  bool has_order = true;  // false where the format gives the bounds no meaning
  int definition_level = 0;
  int repetition_level = 0;

  bool operator==(const Column&) const = default;
};

struct Schema {
  std::vector<Field> fields;
  std::vector<Column> columns;
  std::vector<std::string> notes;  // irregularities that do not stop the file from being described

  bool operator==(const Schema&) const = default;
};

// The type as `pyarrow.parquet.read_schema` spells it, such as "large_list<element: int64>".
std::string ArrowTypeName(const Field& field);

// The type in the same spelling, by the Parquet schema alone and without what does not change it:
// the names of list elements, and whether nested fields may be null. So "list<int64>".
std::string StoredTypeName(const Field& field);
std::string StoredTypeName(const Type& leaf);

// Whether the Arrow name of the field, or of one inside it, says more than Parquet stores.
bool HasArrowMeaning(const Field& field);

std::string_view PhysicalName(Physical physical);

}  // namespace lakelet::parquet
