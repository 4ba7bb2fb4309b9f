#include "engine/delta/types.h"

#include "base/error.h"

namespace lakelet::engine {
namespace {

using delta::TypeId;

// The first row for each Delta type is the one that it reads as.
constexpr auto kPrimitives = std::to_array<std::pair<TypeId, LogicalTypeId>>({
    {TypeId::kByte, LogicalTypeId::TINYINT},
    {TypeId::kShort, LogicalTypeId::SMALLINT},
    {TypeId::kShort, LogicalTypeId::UTINYINT},
    {TypeId::kInteger, LogicalTypeId::INTEGER},
    {TypeId::kInteger, LogicalTypeId::USMALLINT},
    {TypeId::kInteger, LogicalTypeId::SQLNULL},
    {TypeId::kLong, LogicalTypeId::BIGINT},
    {TypeId::kLong, LogicalTypeId::UINTEGER},
    {TypeId::kFloat, LogicalTypeId::FLOAT},
    {TypeId::kDouble, LogicalTypeId::DOUBLE},
    {TypeId::kBoolean, LogicalTypeId::BOOLEAN},
    {TypeId::kString, LogicalTypeId::VARCHAR},
    {TypeId::kString, LogicalTypeId::ENUM},
    {TypeId::kString, LogicalTypeId::UUID},
    {TypeId::kBinary, LogicalTypeId::BLOB},
    {TypeId::kDate, LogicalTypeId::DATE},
    {TypeId::kTimestamp, LogicalTypeId::TIMESTAMP_TZ},
    {TypeId::kTimestamp, LogicalTypeId::TIMESTAMP_TZ_NS},
    {TypeId::kTimestampNtz, LogicalTypeId::TIMESTAMP},
    {TypeId::kTimestampNtz, LogicalTypeId::TIMESTAMP_SEC},
    {TypeId::kTimestampNtz, LogicalTypeId::TIMESTAMP_MS},
    {TypeId::kTimestampNtz, LogicalTypeId::TIMESTAMP_NS},
    {TypeId::kVoid, LogicalTypeId::SQLNULL},
});

delta::Type Nested(TypeId id, const duckdb::child_list_t<LogicalType>& children,
                   const std::string& column) {
  delta::Type type{.id = id};
  for (const auto& [name, child] : children) {
    type.fields.push_back(delta::PlainField(TextOf(name), ToDeltaType(child, column)));
  }
  if (id == TypeId::kMap) type.fields[0].nullable = false;
  return type;
}

}  // namespace

LogicalType NestedType(TypeId id, duckdb::child_list_t<LogicalType> children) {
  if (id == TypeId::kArray) return LogicalType::LIST(children[0].second);
  if (id == TypeId::kMap) return LogicalType::MAP(children[0].second, children[1].second);
  return LogicalType::STRUCT(std::move(children));
}

LogicalType ToDuckDbType(const delta::Type& type, bool physical) {
  duckdb::child_list_t<LogicalType> children;
  for (const delta::Field& field : type.fields) {
    children.emplace_back(Identifier(physical ? field.physical_name : field.name),
                          ToDuckDbType(field.type, physical));
  }
  switch (type.id) {
    case TypeId::kDecimal:
      return LogicalType::DECIMAL(type.precision, type.scale);
    case TypeId::kVariant:
      return LogicalType::VARIANT();
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
      return NestedType(type.id, std::move(children));
    default:
      return std::ranges::find(kPrimitives, type.id, &std::pair<TypeId, LogicalTypeId>::first)
          ->second;
  }
}

delta::Type ToDeltaType(const LogicalType& type, const std::string& column) {
  if (type.GetAlias() == "variant") return {TypeId::kVariant};  // of the databricks dialect
  for (const auto& [delta_id, duckdb_id] : kPrimitives) {
    if (duckdb_id == type.id()) return {.id = delta_id};
  }
  switch (type.id()) {
    case LogicalTypeId::DECIMAL:
      return {TypeId::kDecimal, duckdb::DecimalType::GetWidth(type),
              duckdb::DecimalType::GetScale(type)};
    case LogicalTypeId::UBIGINT:
      return {TypeId::kDecimal, 20};
    case LogicalTypeId::HUGEINT:
    case LogicalTypeId::UHUGEINT:
      return {TypeId::kDecimal, 38};
    case LogicalTypeId::VARIANT:
      return {TypeId::kVariant};
    case LogicalTypeId::LIST:
      return Nested(TypeId::kArray, {{"element", duckdb::ListType::GetChildType(type)}}, column);
    case LogicalTypeId::ARRAY:
      return Nested(TypeId::kArray, {{"element", duckdb::ArrayType::GetChildType(type)}}, column);
    case LogicalTypeId::MAP:
      return Nested(
          TypeId::kMap,
          {{"key", duckdb::MapType::KeyType(type)}, {"value", duckdb::MapType::ValueType(type)}},
          column);
    case LogicalTypeId::STRUCT:
      return Nested(TypeId::kStruct, duckdb::StructType::GetChildTypes(type), column);
    default:
      throw Error(ErrorKind::kUnsupported,
                  "[DELTA_UNSUPPORTED_DATA_TYPES] The column '{}' has the type {}, which Delta "
                  "lacks. Cast it to VARCHAR or to a number",
                  column, type.ToString());
  }
}

Value ToValue(const std::optional<delta::Scalar>& scalar, const delta::Type& type) {
  const LogicalType target = ToDuckDbType(type);
  if (!scalar) return Value(target);
  if (const auto* text = std::get_if<std::string>(&*scalar)) {
    return type.id == TypeId::kBinary ? Value::BLOB_RAW(*text) : Value(*text);
  }
  if (const auto* real = std::get_if<double>(&*scalar)) return Value(*real).DefaultCastAs(target);
  const auto number = static_cast<int64_t>(std::get<delta::Int128>(*scalar));
  switch (type.id) {
    case TypeId::kDate:
      return Value::DATE(duckdb::date_t(static_cast<int32_t>(number)));
    case TypeId::kTimestamp:
      return Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(number));
    case TypeId::kTimestampNtz:
      return Value::TIMESTAMP(duckdb::timestamp_t(number));
    default:
      return Value(delta::ScalarText(*scalar, type)).DefaultCastAs(target);
  }
}

std::optional<delta::Scalar> ToScalar(const Value& value) {
  if (value.IsNull()) return std::nullopt;
  switch (value.type().InternalType()) {
    case duckdb::PhysicalType::BOOL:
      return delta::Int128{value.GetValueUnsafe<bool>()};
    case duckdb::PhysicalType::INT8:
      return delta::Int128{value.GetValueUnsafe<int8_t>()};
    case duckdb::PhysicalType::INT16:
      return delta::Int128{value.GetValueUnsafe<int16_t>()};
    case duckdb::PhysicalType::INT32:
      return delta::Int128{value.GetValueUnsafe<int32_t>()};
    case duckdb::PhysicalType::INT64:
      return delta::Int128{value.GetValueUnsafe<int64_t>()};
    case duckdb::PhysicalType::INT128: {
      const auto huge = value.GetValueUnsafe<duckdb::hugeint_t>();
      return (delta::Int128{huge.upper} << 64) | huge.lower;
    }
    case duckdb::PhysicalType::FLOAT:
    case duckdb::PhysicalType::DOUBLE:
      return value.GetValue<double>();
    case duckdb::PhysicalType::VARCHAR:
      return duckdb::StringValue::Get(value);
    default:
      return std::nullopt;
  }
}

Value TimestampValue(int64_t milliseconds) {
  return ToValue(delta::Int128{milliseconds} * 1000, {TypeId::kTimestamp});
}

}  // namespace lakelet::engine
