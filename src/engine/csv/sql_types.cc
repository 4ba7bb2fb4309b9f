#include "engine/csv/sql_types.h"

#include <array>
#include <utility>

namespace lakelet::engine {
namespace {

using csv::TypeId;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;

// The first pair of each of the scanner's types is the one that a guess gives.
constexpr std::array<std::pair<TypeId, LogicalTypeId>, 10> kPlainTypes = {{
    {TypeId::kBoolean, LogicalTypeId::BOOLEAN},
    {TypeId::kInteger, LogicalTypeId::BIGINT},
    {TypeId::kInteger, LogicalTypeId::INTEGER},
    {TypeId::kInteger, LogicalTypeId::SMALLINT},
    {TypeId::kInteger, LogicalTypeId::TINYINT},
    {TypeId::kDouble, LogicalTypeId::DOUBLE},
    {TypeId::kDate, LogicalTypeId::DATE},
    {TypeId::kTime, LogicalTypeId::TIME},
    {TypeId::kTimestamp, LogicalTypeId::TIMESTAMP},
    {TypeId::kTimestampTz, LogicalTypeId::TIMESTAMP_TZ},
}};

}  // namespace

LogicalType SqlTypeOf(const csv::ColumnType& type) {
  if (type.id == TypeId::kDecimal) return LogicalType::DECIMAL(type.digits, type.scale.value_or(0));
  for (const auto& [id, sql] : kPlainTypes) {
    if (id == type.id) return sql;
  }
  return LogicalType::VARCHAR;
}

csv::ColumnType DecodingOf(const LogicalType& declared, const csv::ColumnType& sampled) {
  csv::ColumnType type{.order = sampled.order, .point = sampled.point, .marks = sampled.marks};
  for (const auto& [id, sql] : kPlainTypes) {
    if (sql == declared.id()) type.id = id;
  }
  if (type.id == TypeId::kDouble) type.scale = sampled.id == TypeId::kDouble ? sampled.scale : 0;
  if (declared.id() == LogicalTypeId::DECIMAL) {
    type.id = TypeId::kDecimal;
    type.scale = duckdb::DecimalType::GetScale(declared);
    type.digits = duckdb::DecimalType::GetWidth(declared);
  }
  return type;
}

}  // namespace lakelet::engine
