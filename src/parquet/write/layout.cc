#include "parquet/write/layout.h"

#include <fmt/ranges.h>

#include <optional>

#include "base/error.h"

namespace lakelet::parquet {
namespace {

constexpr int kItem = ThriftWriter::kItem;
enum Repetition : uint8_t { kRequired, kOptional, kRepeated };

bool Repeats(const Field& field) {
  return field.type.kind == Kind::kList || field.type.kind == Kind::kMap;
}

const char* RepeatedGroupName(const Field& field) {
  return field.type.kind == Kind::kList ? "list" : "key_value";
}

Physical PhysicalOf(const Type& type) {
  switch (type.kind) {
    case Kind::kBool:
      return Physical::kBoolean;
    case Kind::kInteger:
      return type.width <= 32 ? Physical::kInt32 : Physical::kInt64;
    case Kind::kFloat:
      return type.width == 32 ? Physical::kFloat : Physical::kDouble;
    case Kind::kDecimal:
      if (type.width > 18) return Physical::kFixedLenByteArray;
      return type.width <= 9 ? Physical::kInt32 : Physical::kInt64;
    case Kind::kDate:
      return Physical::kInt32;
    case Kind::kTimestamp:
      return Physical::kInt64;
    default:
      return Physical::kByteArray;
  }
}

// The numbers of a type as a ConvertedType, which older readers need, and as a LogicalType.
struct Annotation {
  std::optional<int> converted;
  std::optional<int> logical;
};

Annotation AnnotationOf(const Field& field) {
  switch (field.type.kind) {
    case Kind::kString:
      return {0, 1};
    case Kind::kMap:
      return {1, 2};
    case Kind::kList:
      return {3, 3};
    case Kind::kDecimal:
      return {5, 5};
    case Kind::kDate:
      return {6, 6};
    case Kind::kTimestamp:
      return {10, 8};
    case Kind::kInteger:
      return field.type.width < 32 ? Annotation{field.type.width == 8 ? 15 : 16, 10} : Annotation{};
    default:
      return field.arrow.extension == kVariantExtension ? Annotation{.logical = 16} : Annotation{};
  }
}

void DescribeLogicalType(const Type& type, ThriftWriter& out) {
  if (type.kind == Kind::kDecimal) {
    out.Int32(1, type.scale);
    out.Int32(2, type.width);
  } else if (type.kind == Kind::kTimestamp) {
    out.Bool(1, type.is_utc);
    out.Struct(2, [&] { out.EmptyStruct(2); });  // microseconds
  } else if (type.kind == Kind::kInteger) {
    out.Byte(1, type.width);
    out.Bool(2, true);
  } else if (type.kind == Kind::kStruct) {
    out.Byte(1, 1);  // the version of the variant encoding
  }
}

void DescribeField(const Field& field, ThriftWriter& out) {
  const Annotation annotation = AnnotationOf(field);
  out.Struct(kItem, [&] {
    if (!field.IsNested()) {
      const Physical physical = PhysicalOf(field.type);
      out.Int32(1, static_cast<int>(physical));
      if (physical == Physical::kFixedLenByteArray) out.Int32(2, 16);
    }
    out.Int32(3, field.nullable ? kOptional : kRequired);
    out.Binary(4, field.name);
    if (field.IsNested()) out.Int32(5, Repeats(field) ? 1 : std::ssize(field.children));
    if (annotation.converted) out.Int32(6, *annotation.converted);
    if (field.type.kind == Kind::kDecimal) {
      out.Int32(7, field.type.scale);
      out.Int32(8, field.type.width);
    }
    if (field.id) out.Int32(9, *field.id);
    if (!annotation.logical) return;
    out.Struct(10, [&] {
      out.Struct(*annotation.logical, [&] { DescribeLogicalType(field.type, out); });
    });
  });
  if (Repeats(field)) {
    out.Struct(kItem, [&] {
      out.Int32(3, kRepeated);
      out.Binary(4, RepeatedGroupName(field));
      out.Int32(5, std::ssize(field.children));
    });
  }
  for (const Field& child : field.children) DescribeField(child, out);
}

}  // namespace

Layout::Layout(std::vector<Field> fields) : fields_(std::move(fields)) {
  if (fields_.empty())
    throw Error(ErrorKind::kUnsupported, "A Parquet file needs a column. Add one to the table");
  for (Field& field : fields_) Place(field, {}, 0, 0);
}

void Layout::Place(Field& field, std::vector<std::string> path, int definition, int repetition) {
  path.push_back(field.name);
  if (field.nullable) ++definition;
  field.definition_level = definition;
  field.repetition_level = repetition;
  field.column = columns_.size();
  ++elements_;
  if (!field.IsNested()) {
    columns_.push_back({.path = fmt::to_string(fmt::join(path, ".")),
                        .physical = PhysicalOf(field.type),
                        .type = field.type,
                        .definition_level = definition,
                        .repetition_level = repetition});
    paths_.push_back(std::move(path));
    return;
  }
  if (field.children.empty()) {
    throw Error(ErrorKind::kUnsupported, "Parquet cannot store '{}', a struct with no fields",
                fmt::join(path, "."));
  }
  if (Repeats(field)) {
    path.emplace_back(RepeatedGroupName(field));
    ++definition;
    ++repetition;
    ++elements_;
  }
  for (Field& child : field.children) Place(child, path, definition, repetition);
}

void Layout::Describe(int id, ThriftWriter& out) const {
  out.BeginList(id, ThriftWriter::Wire::kStruct, elements_);
  out.Struct(kItem, [&] {
    out.Binary(4, "schema");
    out.Int32(5, std::ssize(fields_));
  });
  for (const Field& field : fields_) DescribeField(field, out);
}

}  // namespace lakelet::parquet
