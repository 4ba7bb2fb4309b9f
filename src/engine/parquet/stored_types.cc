#include "engine/parquet/stored_types.h"

#include <array>

namespace lakelet::engine {
namespace {

using duckdb::DecimalType;
using duckdb::LogicalType;
using parquet::Kind;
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

std::optional<LogicalType> ReadDecimal(const parquet::Type& type, size_t bytes) {
  if (type.width > DecimalType::MaxWidth() || bytes == 0 || bytes > sizeof(duckdb::hugeint_t)) {
    return std::nullopt;
  }
  return LogicalType::DECIMAL(type.width, type.scale);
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

std::optional<LogicalType> ReadType(const parquet::Schema& schema, const parquet::Field& field,
                                    std::span<const size_t> widths) {
  // INT96, geometries and whatever is not understood have no order.
  if (field.IsNested() || !schema.columns[field.column].has_order) return std::nullopt;
  if (field.type.kind == Kind::kDecimal) return ReadDecimal(field.type, widths[field.column]);
  if (field.type == kNanoseconds) return LogicalType(Id::TIMESTAMP_NS);
  for (const auto& [stored, id] : kTypes) {
    if (stored == field.type) return LogicalType(id);
  }
  return std::nullopt;
}

}  // namespace lakelet::engine
