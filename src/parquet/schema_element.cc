#include "parquet/schema_element.h"

namespace lakelet::parquet {
namespace {

constexpr int kMaxDecimalDigits = 76;

// What an annotation claims. One with no `type` leaves the physical type's own meaning.
struct Annotation {
  std::optional<Type> type;
  bool has_order = true;
  bool is_enum = false;
  bool is_unknown = false;
};

Annotation Of(Kind kind) {
  return {.type = Type{.kind = kind}};
}

// LogicalType.TIME and .TIMESTAMP.
Annotation ReadClockType(ThriftReader& in, Kind kind) {
  Type type{.kind = kind};
  in.Struct([&](int id) {
    if (id == 1) type.is_utc = in.Bool() && kind == Kind::kTimestamp;
    if (id == 2) in.Struct([&](int unit) { type.scale = 3 * unit; });
  });
  if (type.scale < 3 || type.scale > 9) return {.is_unknown = true};
  return {.type = type};
}

Annotation ReadDecimalType(ThriftReader& in) {
  Type type{.kind = Kind::kDecimal};
  in.Struct([&](int id) {
    if (id == 1) type.scale = in.Int32();
    if (id == 2) type.width = in.Int32();
  });
  return {.type = type};
}

Annotation ReadIntegerType(ThriftReader& in) {
  Type type{.kind = Kind::kInteger};
  in.Struct([&](int id) {
    if (id == 1) type.width = in.Int32();
    if (id == 2) type.is_unsigned = !in.Bool();
  });
  return {.type = type};
}

// One member of the union LogicalType.
Annotation ReadLogicalType(ThriftReader& in, int id) {
  switch (id) {
    case 1:
      return Of(Kind::kString);
    case 2:
      return Of(Kind::kMap);
    case 3:
      return Of(Kind::kList);
    case 4:
      return {.type = Type{.kind = Kind::kString}, .is_enum = true};
    case 5:
      return ReadDecimalType(in);
    case 6:
      return Of(Kind::kDate);
    case 7:
      return ReadClockType(in, Kind::kTime);
    case 8:
      return ReadClockType(in, Kind::kTimestamp);
    case 10:
      return ReadIntegerType(in);
    case 11:
      return {.type = Type{.kind = Kind::kNull}, .has_order = false};
    case 12:
      return Of(Kind::kJson);
    case 13:
      return {};  // BSON
    case 14:
      return Of(Kind::kUuid);
    case 15:
      return {.type = Type{.kind = Kind::kFloat, .width = 16}};
    case 16:  // VARIANT
    case 17:  // GEOMETRY
    case 18:  // GEOGRAPHY
      return {.has_order = false};
    default:
      return {.is_unknown = true};
  }
}

// The enum ConvertedType, which older writers use alone.
Annotation FromConvertedType(int32_t converted, const Type& decimal) {
  if (converted >= 11 && converted <= 18) {  // UINT_8 to UINT_64, then INT_8 to INT_64
    const int width = 8 << ((converted - 11) % 4);
    return {.type = Type{.kind = Kind::kInteger, .width = width, .is_unsigned = converted < 15}};
  }
  switch (converted) {
    case 0:
      return Of(Kind::kString);
    case 1:
    case 2:  // MAP_KEY_VALUE, which some writers put in the place of MAP
      return Of(Kind::kMap);
    case 3:
      return Of(Kind::kList);
    case 4:
      return {.type = Type{.kind = Kind::kString}, .is_enum = true};
    case 5:
      return {.type = decimal};
    case 6:
      return Of(Kind::kDate);
    case 7:
      return {.type = Type{.kind = Kind::kTime, .scale = 3}};
    case 8:
      return {.type = Type{.kind = Kind::kTime, .scale = 6}};
    case 9:
      return {.type = Type{.kind = Kind::kTimestamp, .scale = 3, .is_utc = true}};
    case 10:
      return {.type = Type{.kind = Kind::kTimestamp, .scale = 6, .is_utc = true}};
    case 19:
      return Of(Kind::kJson);
    case 20:
      return {};  // BSON
    case 21:
      return {.has_order = false};  // INTERVAL
    default:
      return {.is_unknown = true};
  }
}

Type PlainType(Physical physical, int32_t length) {
  switch (physical) {
    case Physical::kBoolean:
      return {.kind = Kind::kBool};
    case Physical::kInt32:
      return {.kind = Kind::kInteger, .width = 32};
    case Physical::kInt64:
      return {.kind = Kind::kInteger, .width = 64};
    case Physical::kInt96:
      return {.kind = Kind::kTimestamp, .scale = 9};
    case Physical::kFloat:
      return {.kind = Kind::kFloat, .width = 32};
    case Physical::kDouble:
      return {.kind = Kind::kFloat, .width = 64};
    case Physical::kByteArray:
      return {.kind = Kind::kBinary};
    case Physical::kFixedLenByteArray:
      return {.kind = Kind::kFixedBinary, .width = length};
  }
  return {};
}

// Whether the format lets `type` annotate values that would otherwise be of type `plain`.
bool MayAnnotate(const Type& type, const Type& plain) {
  const auto is = [&](Kind kind, int width) { return plain.kind == kind && plain.width == width; };
  switch (type.kind) {
    case Kind::kNull:
      return plain.kind != Kind::kStruct;
    case Kind::kList:
    case Kind::kMap:
      return plain.kind == Kind::kStruct;
    case Kind::kString:
    case Kind::kJson:
      return plain.kind == Kind::kBinary;
    case Kind::kUuid:
      return is(Kind::kFixedBinary, 16);
    case Kind::kFloat:
      return is(Kind::kFixedBinary, 2);
    case Kind::kDate:
      return is(Kind::kInteger, 32);
    case Kind::kTime:
      return is(Kind::kInteger, type.scale == 3 ? 32 : 64);
    case Kind::kTimestamp:
      return is(Kind::kInteger, 64);
    case Kind::kInteger:
      return is(Kind::kInteger, type.width == 8 || type.width == 16 ? 32 : type.width);
    case Kind::kDecimal:
      return type.width >= 1 && type.width <= kMaxDecimalDigits && type.scale >= 0 &&
             type.scale <= type.width &&
             (plain.kind == Kind::kInteger || plain.kind == Kind::kBinary ||
              plain.kind == Kind::kFixedBinary);
    default:
      return false;
  }
}

void Annotate(SchemaElement& element, const Annotation& annotation) {
  element.has_order = annotation.has_order && element.physical != Physical::kInt96;
  if (annotation.is_unknown) {
    element.oddity = "has a logical type that is not known, so its physical type stands";
  } else if (annotation.type && !MayAnnotate(*annotation.type, element.type)) {
    element.oddity = "has a logical type that does not fit its physical type, which stands";
  } else if (annotation.type) {
    element.type = *annotation.type;
    element.is_enum = annotation.is_enum;
  }
  if (!element.oddity.empty()) element.has_order = false;
}

template <class Enum>
Enum ReadEnum(ThriftReader& in, Enum last) {
  const int32_t value = in.Int32();
  if (value < 0 || value > static_cast<int32_t>(last)) in.Fail("a column has an impossible type");
  return static_cast<Enum>(value);
}

}  // namespace

SchemaElement ReadSchemaElement(ThriftReader& in) {
  SchemaElement element;
  std::optional<int32_t> converted;
  Type decimal{.kind = Kind::kDecimal};
  std::optional<Annotation> logical;
  in.Struct([&](int id) {
    if (id == 1) element.physical = ReadEnum(in, Physical::kFixedLenByteArray);
    if (id == 2) element.length = in.Int32();
    if (id == 3) element.repetition = ReadEnum(in, Repetition::kRepeated);
    if (id == 4) element.name = in.Binary();
    if (id == 5) element.children = in.Int32();
    if (id == 6) converted = in.Int32();
    if (id == 7) decimal.scale = in.Int32();
    if (id == 8) decimal.width = in.Int32();
    if (id == 9) element.id = in.Int32();
    if (id == 10) in.Struct([&](int member) { logical = ReadLogicalType(in, member); });
  });
  if (element.children < 0) in.Fail("a group has a negative number of fields");
  if (element.children > 0) element.physical.reset();
  if (element.physical == Physical::kFixedLenByteArray && element.length < 0) {
    in.Fail("a column has a negative length");
  }
  element.type =
      element.physical ? PlainType(*element.physical, element.length) : Type{.kind = Kind::kStruct};
  if (converted && (!logical || logical->is_unknown)) {
    logical = FromConvertedType(*converted, decimal);
  }
  Annotate(element, logical.value_or(Annotation{}));
  return element;
}

}  // namespace lakelet::parquet
