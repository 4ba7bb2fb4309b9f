#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "parquet/schema.h"
#include "parquet/thrift.h"

namespace lakelet::parquet {

enum class Repetition : uint8_t { kRequired, kOptional, kRepeated };

// One node of the schema as the footer lists it, depth first.
struct SchemaElement {
  std::string_view name;
  Repetition repetition = Repetition::kRequired;
  int32_t children = 0;
  std::optional<int32_t> id;
  std::optional<Physical> physical;  // absent for a group
  int32_t length = 0;                // of each value, if that is an array of fixed length
  Type type;                         // for a group: a list, a map or a struct
  bool has_order = true;
  bool is_enum = false;
  std::string_view oddity;  // why the annotation was set aside, if it was
};

// Reads one element, and resolves its old and new annotations as LogicalTypes.md prescribes.
SchemaElement ReadSchemaElement(ThriftReader& in);

}  // namespace lakelet::parquet
