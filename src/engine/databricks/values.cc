#include "engine/databricks/values.h"

#include <algorithm>
#include <array>

#include "spark/intervals.h"
#include "spark/syntax/parser.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::PhysicalType;
using spark::Datum;
using spark::Type;

// The first row for each of Spark's types is the one that holds it.
constexpr auto kSimpleTypes = std::to_array<std::pair<spark::TypeId, LogicalTypeId>>({
    {spark::kInt, LogicalTypeId::INTEGER},
    {spark::kString, LogicalTypeId::VARCHAR},
    {spark::kLong, LogicalTypeId::BIGINT},
    {spark::kDouble, LogicalTypeId::DOUBLE},
    {spark::kBoolean, LogicalTypeId::BOOLEAN},
    {spark::kDate, LogicalTypeId::DATE},
    {spark::kVoid, LogicalTypeId::SQLNULL},
    {spark::kByte, LogicalTypeId::TINYINT},
    {spark::kShort, LogicalTypeId::SMALLINT},
    {spark::kFloat, LogicalTypeId::FLOAT},
    {spark::kBinary, LogicalTypeId::BLOB},
    {spark::kTimestamp, LogicalTypeId::TIMESTAMP_TZ},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP},
    {spark::kTime, LogicalTypeId::TIME},
    {spark::kCalendar, LogicalTypeId::INTERVAL},
    {spark::kVariant, LogicalTypeId::VARIANT},
    {spark::kShort, LogicalTypeId::UTINYINT},
    {spark::kInt, LogicalTypeId::USMALLINT},
    {spark::kLong, LogicalTypeId::UINTEGER},
    {spark::kTimestamp, LogicalTypeId::TIMESTAMP_TZ_NS},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_SEC},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_MS},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_NS},
});

template <class Stored>
const Stored& At(const duckdb::UnifiedVectorFormat& format, idx_t index) {
  return reinterpret_cast<const Stored*>(format.data)[index];
}

template <class Stored>
void Put(duckdb::Vector& vector, idx_t row, Stored value) {
  reinterpret_cast<Stored*>(FlatVector::GetDataMutableUnsafe(vector))[row] = value;
}

void WriteFields(const Datum& value, const Type& type, duckdb::Vector& vector, idx_t row) {
  auto& children = duckdb::StructVector::GetEntries(vector);
  for (size_t i = 0; i < children.size(); ++i) Write(value[i], type.Child(i), children[i], row);
}

void WriteList(const Datum& value, const Type& type, duckdb::Vector& vector, idx_t row) {
  const idx_t first = duckdb::ListVector::GetListSize(vector);
  const idx_t count = value.Items().size();
  duckdb::ListVector::Reserve(vector, first + count);
  duckdb::Vector& child = duckdb::ListVector::GetChildMutable(vector);
  for (idx_t i = 0; i < count; ++i) {
    if (type == spark::kMap) {
      WriteFields(value[i], type, child, first + i);
    } else {
      Write(value[i], type.Child(0), child, first + i);
    }
  }
  duckdb::ListVector::SetListSize(vector, first + count);
  Put(vector, row, duckdb::list_entry_t(first, count));
}

}  // namespace

Type SparkType(const LogicalType& type) {
  if (type.HasAlias()) {
    const std::string alias = type.GetAlias();
    if (alias == "variant" || alias.starts_with("interval ")) return spark::ParseType(alias);
  }
  for (const auto& [ours, theirs] : kSimpleTypes) {
    if (theirs == type.id()) return ours;
  }
  switch (type.id()) {
    case LogicalTypeId::DECIMAL:
      return Type::Decimal(duckdb::DecimalType::GetWidth(type),
                           duckdb::DecimalType::GetScale(type));
    case LogicalTypeId::UBIGINT:
      return Type::Decimal(20, 0);
    case LogicalTypeId::HUGEINT:
    case LogicalTypeId::UHUGEINT:
      return Type::Decimal(spark::kMaxPrecision, 0);
    case LogicalTypeId::LIST:
      return Type::Array(SparkType(duckdb::ListType::GetChildType(type)));
    case LogicalTypeId::ARRAY:
      return Type::Array(SparkType(duckdb::ArrayType::GetChildType(type)));
    case LogicalTypeId::MAP:
      return Type::Map(SparkType(duckdb::MapType::KeyType(type)),
                       SparkType(duckdb::MapType::ValueType(type)));
    case LogicalTypeId::STRUCT: {
      std::vector<spark::Field> fields;
      for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type)) {
        fields.push_back({name.GetIdentifierName(), SparkType(child)});
      }
      return Type::Struct(std::move(fields));
    }
    default:
      return spark::kString;
  }
}

LogicalType DuckDbType(const Type& type) {
  static const LogicalType variant = LogicalType(LogicalTypeId::VARCHAR).WithAlias("variant");
  return DuckDbType(type, variant);
}

LogicalType DuckDbType(const Type& type, const LogicalType& variant) {
  duckdb::child_list_t<LogicalType> children;
  for (const auto& [name, child] : type.Fields())
    children.emplace_back(duckdb::Identifier(name), DuckDbType(child, variant));
  switch (type.id) {
    case spark::kDecimal:
      return LogicalType::DECIMAL(type.precision, type.scale);
    case spark::kYearMonth:
    case spark::kDayTime:
      return LogicalType(LogicalTypeId::INTERVAL).WithAlias(type.Name());
    case spark::kVariant:
      return variant;
    case spark::kArray:
      return LogicalType::LIST(children[0].second);
    case spark::kMap:
      return LogicalType::MAP(children[0].second, children[1].second);
    case spark::kStruct:
      return LogicalType::STRUCT(std::move(children));
    default:
      return std::ranges::find(kSimpleTypes, type.id,
                               &std::pair<spark::TypeId, LogicalTypeId>::first)
          ->second;
  }
}

VectorReader::VectorReader(const duckdb::Vector& vector, const Type& type)
    : vector_(duckdb::Vector::Ref(vector)),
      kind_(type.id),
      physical_(vector.GetType().InternalType()) {
  if (type.IsNested()) vector_.Flatten();
  vector_.ToUnifiedFormat(format_);
  if (physical_ == PhysicalType::LIST) {
    const Type element = type == spark::kMap ? Type::Struct(type.Fields()) : type.Child(0);
    children_.push_back(
        std::make_unique<VectorReader>(duckdb::ListVector::GetChild(vector_), element));
  } else if (physical_ == PhysicalType::STRUCT) {
    for (const duckdb::Vector& child : duckdb::StructVector::GetEntries(vector_)) {
      children_.push_back(std::make_unique<VectorReader>(child, type.Child(children_.size())));
    }
  }
}

Datum VectorReader::Get(idx_t row, spark::Context& context) const {
  const idx_t index = format_.sel->get_index(row);
  if (!format_.validity.RowIsValid(index) || kind_ == spark::kVoid) return {};
  switch (physical_) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return At<int8_t>(format_, index);
    case PhysicalType::INT16:
      return At<int16_t>(format_, index);
    case PhysicalType::INT32:
      return At<int32_t>(format_, index);
    case PhysicalType::INT64:
      return At<int64_t>(format_, index);
    case PhysicalType::INT128: {
      const auto& number = At<duckdb::hugeint_t>(format_, index);
      return (spark::Int128{number.upper} << 64) | number.lower;
    }
    case PhysicalType::FLOAT:
      return At<float>(format_, index);
    case PhysicalType::DOUBLE:
      return At<double>(format_, index);
    case PhysicalType::VARCHAR: {
      const auto& text = At<duckdb::string_t>(format_, index);
      return std::string_view(text.GetData(), text.GetSize());
    }
    case PhysicalType::INTERVAL: {
      const auto& span = At<duckdb::interval_t>(format_, index);
      if (kind_ == spark::kCalendar)
        return spark::Span{span.months, span.days, span.micros}.Packed();
      return kind_ == spark::kYearMonth ? span.months : spark::LocalTime(span.days, span.micros);
    }
    default:
      const bool is_list = physical_ == PhysicalType::LIST;
      const auto list = is_list ? At<duckdb::list_entry_t>(format_, index)
                                : duckdb::list_entry_t(0, children_.size());
      const std::span<Datum> items = context.NewItems(list.length);
      for (size_t i = 0; i < items.size(); ++i) {
        items[i] = is_list ? children_[0]->Get(list.offset + i, context)
                           : children_[i]->Get(index, context);
      }
      return {std::span<const Datum>(items)};
  }
}

void Write(const Datum& value, const Type& type, duckdb::Vector& vector, idx_t row) {
  if (value.IsNull()) return FlatVector::SetNull(vector, row, true);
  switch (vector.GetType().InternalType()) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return Put(vector, row, static_cast<int8_t>(value.Long()));
    case PhysicalType::INT16:
      return Put(vector, row, static_cast<int16_t>(value.Long()));
    case PhysicalType::INT32:
      return Put(vector, row, static_cast<int32_t>(value.Long()));
    case PhysicalType::INT64:
      return Put(vector, row, value.Long());
    case PhysicalType::INT128:
      return Put(vector, row,
                 duckdb::hugeint_t(static_cast<int64_t>(value.Whole() >> 64), value.Long()));
    case PhysicalType::FLOAT:
      return Put(vector, row, static_cast<float>(value.Real()));
    case PhysicalType::DOUBLE:
      return Put(vector, row, value.Real());
    case PhysicalType::VARCHAR: {
      const std::string_view text = value.Text().empty() ? "" : value.Text();
      return Put(vector, row,
                 duckdb::StringVector::AddStringOrBlob(vector, text.data(), text.size()));
    }
    case PhysicalType::INTERVAL: {
      const spark::Span span = spark::Span::Of(value, type.id);
      duckdb::interval_t interval{};
      interval.months = static_cast<int32_t>(span.months);
      interval.days = static_cast<int32_t>(span.days);
      interval.micros = span.micros;
      return Put(vector, row, interval);
    }
    case PhysicalType::LIST:
      return WriteList(value, type, vector, row);
    default:
      return WriteFields(value, type, vector, row);
  }
}

duckdb::Value ToValue(const Datum& value, const Type& type) {
  const LogicalType target = DuckDbType(type);
  if (value.IsNull()) return duckdb::Value(target);
  duckdb::Vector vector(target, 1);
  Write(value, type, vector, 0);
  FlatVector::SetSize(vector, 1);
  return vector.GetValue(0).WithType(target);
}

}  // namespace lakelet::engine
