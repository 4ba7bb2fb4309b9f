#include "engine/parquet/stored_types.h"

#include <array>

#include "parquet/schema_decoder.h"

namespace lakelet::engine {
namespace {

using duckdb::DecimalType;
using duckdb::LogicalType;
using parquet::Kind;
using parquet::Physical;
using Id = duckdb::LogicalTypeId;

constexpr auto kTypes = std::to_array<std::pair<parquet::Type, Id>>({
    {{Kind::kBool}, Id::BOOLEAN},
    {{Kind::kInteger, 8}, Id::TINYINT},
    {{Kind::kInteger, 16}, Id::SMALLINT},
    {{Kind::kInteger, 32}, Id::INTEGER},
    {{Kind::kInteger, 64}, Id::BIGINT},
    {{Kind::kFloat, 32}, Id::FLOAT},
    {{Kind::kFloat, 64}, Id::DOUBLE},
    {{Kind::kString}, Id::VARCHAR},
    {{Kind::kBinary}, Id::BLOB},
    {{Kind::kDate}, Id::DATE},
    {{.kind = Kind::kTimestamp, .scale = 6}, Id::TIMESTAMP},
    {{.kind = Kind::kTimestamp, .scale = 6, .is_utc = true}, Id::TIMESTAMP_TZ},
    {{Kind::kList}, Id::LIST},
    {{Kind::kMap}, Id::MAP},
    {{Kind::kStruct}, Id::STRUCT},
});

// It is read, since pandas writes it, but never written.
constexpr parquet::Type kNanoseconds = {.kind = Kind::kTimestamp, .scale = 9};

std::optional<LogicalType> ReadDecimal(const parquet::Footer& footer, const parquet::Field& field) {
  const Physical physical = footer.schema->columns[field.column].physical;
  if (field.type.width > DecimalType::MaxWidth() || physical == Physical::kByteArray) {
    return std::nullopt;
  }
  if (physical == Physical::kFixedLenByteArray) {
    const size_t length = parquet::FixedLength(footer.encoded_schema, field.column);
    if (length == 0 || length > sizeof(duckdb::hugeint_t)) return std::nullopt;
  }
  return LogicalType::DECIMAL(field.type.width, field.type.scale);
}

}  // namespace

std::optional<parquet::Type> StoredType(const LogicalType& type) {
  if (type.HasAlias()) return std::nullopt;
  if (type.id() == Id::DECIMAL) {
    return parquet::Type{Kind::kDecimal, DecimalType::GetWidth(type), DecimalType::GetScale(type)};
  }
  for (const auto& [stored, id] : kTypes) {
    if (id == type.id()) return stored;
  }
  return std::nullopt;
}

std::optional<LogicalType> ReadType(const parquet::Footer& footer, const parquet::Field& field) {
  // INT96, geometries and whatever is not understood have no order.
  if (field.IsNested() || !footer.schema->columns[field.column].has_order) return std::nullopt;
  if (field.type.kind == Kind::kDecimal) return ReadDecimal(footer, field);
  if (field.type == kNanoseconds) return LogicalType(Id::TIMESTAMP_NS);
  for (const auto& [stored, id] : kTypes) {
    if (stored == field.type) return LogicalType(id);
  }
  return std::nullopt;
}

}  // namespace lakelet::engine
