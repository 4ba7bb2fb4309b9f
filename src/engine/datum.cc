#include "engine/datum.h"

#include <duckdb/common/types/interval.hpp>

#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/values.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Value;
using Moment = Datum::Moment;
using Spelled = Datum::Spelled;

constexpr int64_t kLargestExactDouble = int64_t{1} << 53;

Datum FromDate(duckdb::date_t date) {
  if (!date.IsFinite()) return {Value::DATE(date).ToString()};
  return {Moment{Moment::Kind::kDate, date.days}};
}

Datum FromTimestamp(duckdb::timestamp_t time, Moment::Kind kind) {
  if (!time.IsFinite()) return {Value::TIMESTAMP(time).ToString()};
  return {Moment{kind, time.value}};
}

Datum FromValue(const Value& value);

Datum FromItems(const duckdb::vector<Value>& items) {
  Datum::List list;
  for (const Value& item : items) list.push_back(FromValue(item));
  return {std::move(list)};
}

Datum FromNested(const Value& value) {
  switch (value.type().id()) {
    case LogicalTypeId::LIST:
      return FromItems(duckdb::ListValue::GetChildren(value));
    case LogicalTypeId::ARRAY:
      return FromItems(duckdb::ArrayValue::GetChildren(value));
    case LogicalTypeId::TUPLE:
      return FromItems(duckdb::StructValue::GetChildren(value));
    case LogicalTypeId::UNION:
      return FromValue(duckdb::UnionValue::GetValue(value));
    case LogicalTypeId::VARIANT:
      return FromValue(duckdb::VariantValue::GetValue(value));
    case LogicalTypeId::MAP: {
      Datum::Map map;
      for (const Value& entry : duckdb::MapValue::GetChildren(value)) {
        for (const Value& part : duckdb::StructValue::GetChildren(entry)) {
          map.keys_and_values.push_back(FromValue(part));
        }
      }
      return {std::move(map)};
    }
    case LogicalTypeId::STRUCT: {
      Datum::Fields fields;
      for (const Value& field : duckdb::StructValue::GetChildren(value)) {
        const auto& name = duckdb::StructType::GetChildName(value.type(), fields.size());
        fields.emplace_back(name.GetIdentifierName(), FromValue(field));
      }
      return {std::move(fields)};
    }
    default:
      return {value.ToString()};
  }
}

Datum FromValue(const Value& value) {
  if (value.IsNull()) return {};
  if (value.type().IsIntegral() || value.type().id() == LogicalTypeId::BIGNUM) {
    const auto narrow = value.DefaultTryCastAs(LogicalType::BIGINT);
    if (narrow && !narrow->IsNull()) return {narrow->GetValue<int64_t>()};
    return {Spelled{Spelled::Kind::kInteger, value.ToString()}};
  }
  switch (value.type().id()) {
    case LogicalTypeId::BOOLEAN:
      return {value.GetValue<bool>()};
    case LogicalTypeId::FLOAT:
    case LogicalTypeId::DOUBLE:
      return {value.GetValue<double>()};
    case LogicalTypeId::VARCHAR:
      return {duckdb::StringValue::Get(value)};
    case LogicalTypeId::BLOB:
      return {Spelled{Spelled::Kind::kBytes, duckdb::StringValue::Get(value)}};
    case LogicalTypeId::DECIMAL:
      return {Spelled{Spelled::Kind::kDecimal, value.ToString()}};
    case LogicalTypeId::UUID:
      return {Spelled{Spelled::Kind::kUuid, value.ToString()}};
    case LogicalTypeId::DATE:
      return FromDate(value.GetValue<duckdb::date_t>());
    case LogicalTypeId::TIME:
      return {Moment{Moment::Kind::kTime, value.GetValueUnsafe<int64_t>()}};
    case LogicalTypeId::TIMESTAMP_TZ:
      return FromTimestamp(duckdb::timestamp_t(value.GetValueUnsafe<int64_t>()),
                           Moment::Kind::kInstant);
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_SEC:
    case LogicalTypeId::TIMESTAMP_MS:
    case LogicalTypeId::TIMESTAMP_NS:
      return FromTimestamp(
          value.DefaultCastAs(LogicalType::TIMESTAMP).GetValue<duckdb::timestamp_t>(),
          Moment::Kind::kTimestamp);
    case LogicalTypeId::INTERVAL: {
      const auto interval = value.GetValue<duckdb::interval_t>();
      return {
          Moment{Moment::Kind::kDuration, duckdb::Interval::GetMicro(interval), interval.months}};
    }
    default:
      return FromNested(value);
  }
}

Value ListValueOf(const Datum::List& list, size_t first = 0, size_t stride = 1) {
  duckdb::vector<Value> items;
  LogicalType type = LogicalType::SQLNULL;
  for (size_t index = first; index < list.size(); index += stride) {
    const Value& item = items.emplace_back(ValueOf(list[index]));
    if (item.IsNull() || item.type() == type) continue;
    const LogicalType before = type;
    if (!LogicalType::DefaultTryGetMaxLogicalTypeUnchecked(before, item.type(), type) ||
        (before.id() != LogicalTypeId::SQLNULL &&
         (before.id() == LogicalTypeId::VARCHAR) != (item.type().id() == LogicalTypeId::VARCHAR))) {
      throw Error(ErrorKind::kInvalidData, "Item {}, {}, is {}, but those before it are {}",
                  items.size(), item.ToSQLString(), item.type().ToString(), before.ToString());
    }
  }
  for (const Value& item : items) {
    if (type.id() != LogicalTypeId::DOUBLE || !item.type().IsIntegral() ||
        std::abs(item.GetValue<double>()) < kLargestExactDouble) {
      continue;
    }
    throw Error(ErrorKind::kInvalidData,
                "{} would lose digits among floating-point numbers. Make them all integers",
                item.ToString());
  }
  return Value::LIST(type, std::move(items));
}

struct ToValue {
  Value operator()(std::monostate /*null*/) const { return Value(); }
  Value operator()(bool value) const { return Value::BOOLEAN(value); }
  Value operator()(int64_t value) const { return Value::BIGINT(value); }
  Value operator()(double value) const { return Value::DOUBLE(value); }
  Value operator()(const std::string& value) const { return {value}; }
  Value operator()(const Datum::List& list) const { return ListValueOf(list); }

  Value operator()(const Moment& moment) const {
    switch (moment.kind) {
      case Moment::Kind::kDate:
        return Value::DATE(duckdb::date_t(static_cast<int32_t>(moment.count)));
      case Moment::Kind::kTime:
        return Value::TIME(duckdb::dtime_t(moment.count));
      case Moment::Kind::kTimestamp:
        return Value::TIMESTAMP(duckdb::timestamp_t(moment.count));
      case Moment::Kind::kInstant:
        return Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(moment.count));
      default:
        const int64_t day = duckdb::Interval::MICROS_PER_DAY;
        const int64_t rest = moment.count - (moment.months * duckdb::Interval::MICROS_PER_MONTH);
        return Value::INTERVAL(moment.months, static_cast<int32_t>(rest / day), rest % day);
    }
  }

  Value operator()(const Spelled& spelled) const {
    const std::string& text = spelled.text;
    if (spelled.kind == Spelled::Kind::kBytes) return Value::BLOB_RAW(text);
    if (spelled.kind == Spelled::Kind::kUuid) return Value(text).DefaultCastAs(LogicalType::UUID);
    if (spelled.kind == Spelled::Kind::kInteger) {
      return Value(text).DefaultCastAs(LogicalType::HUGEINT);
    }
    constexpr size_t kMostDigits = 38;
    const size_t scale = text.size() - std::min(text.find('.'), text.size() - 1) - 1;
    const size_t digits = text.size() - (scale > 0 ? 1 : 0) - (text.starts_with('-') ? 1 : 0);
    if (digits > kMostDigits) {
      throw Error(ErrorKind::kLimit, "The decimal {} has more than {} digits", text, kMostDigits);
    }
    return Value(text).DefaultCastAs(LogicalType::DECIMAL(digits, scale));
  }

  Value operator()(const Datum::Fields& fields) const {
    duckdb::child_list_t<Value> children;
    for (const auto& [name, field] : fields) children.emplace_back(name, ValueOf(field));
    return Value::STRUCT(std::move(children));
  }

  Value operator()(const Datum::Map& map) const {
    const Value keys = ListValueOf(map.keys_and_values, 0, 2);
    const Value values = ListValueOf(map.keys_and_values, 1, 2);
    return Value::MAP(duckdb::ListType::GetChildType(keys.type()),
                      duckdb::ListType::GetChildType(values.type()),
                      duckdb::ListValue::GetChildren(keys), duckdb::ListValue::GetChildren(values));
  }
};

}  // namespace

Value ValueOf(const Datum& datum) {
  return std::visit(ToValue(), datum.value);
}

Datum DatumOf(const Value& value) {
  return FromValue(value);
}

}  // namespace lakelet::engine
