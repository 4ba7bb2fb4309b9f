#include "contract/type_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "contract/type_pattern.h"
#include "parquet/meaning.h"

namespace lakelet::contract {
namespace {

using parquet::Field;
using parquet::Kind;
using parquet::Type;

constexpr Type kAnyInteger{.kind = Kind::kInteger, .width = 128};
constexpr Type kDouble{.kind = Kind::kFloat, .width = 64};
constexpr Type kTimestamp{.kind = Kind::kTimestamp, .scale = 6};

TypeRule OfKinds(std::string_view name, std::vector<Kind> kinds, std::optional<Type> text) {
  return {
      .name = "logicalType",
      .expected = std::string(name),
      .accepts = [kinds = std::move(kinds)](
                     const Field& field) { return std::ranges::count(kinds, field.type.kind) > 0; },
      .text_reads_as = text};
}

bool IsWhole(const Field& field) {
  return field.type.kind == Kind::kInteger ||
         (field.type.kind == Kind::kDecimal && field.type.scale == 0);
}

bool HasRoomFor(const Type& room, const Type& type) {
  if (room.kind != type.kind) return false;
  if (room.is_unsigned == type.is_unsigned) return type.width <= room.width;
  return type.is_unsigned && type.width < room.width;
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::optional<Type> UnlessNested(const Type& type) {
  if (type.kind >= Kind::kList || type.kind == Kind::kNull) return std::nullopt;
  return type;
}

}  // namespace

std::optional<TypeRule> LogicalTypeRule(std::string_view name, bool date_covers_times) {
  if (name == "string") {
    return OfKinds(name, {Kind::kString, Kind::kJson, Kind::kUuid}, Type{.kind = Kind::kString});
  }
  if (name == "integer") {
    return TypeRule{.name = "logicalType",
                    .expected = "integer",
                    .accepts = IsWhole,
                    .text_reads_as = kAnyInteger};
  }
  if (name == "number")
    return OfKinds(name, {Kind::kInteger, Kind::kFloat, Kind::kDecimal}, kDouble);
  if (name == "boolean") return OfKinds(name, {Kind::kBool}, Type{.kind = Kind::kBool});
  if (name == "date" && date_covers_times) {
    return OfKinds(name, {Kind::kDate, Kind::kTimestamp, Kind::kTime}, kTimestamp);
  }
  if (name == "date") return OfKinds(name, {Kind::kDate}, Type{.kind = Kind::kDate});
  if (name == "timestamp") return OfKinds(name, {Kind::kTimestamp}, kTimestamp);
  if (name == "time") return OfKinds(name, {Kind::kTime}, Type{.kind = Kind::kTime, .scale = 6});
  if (name == "object") return OfKinds(name, {Kind::kStruct, Kind::kMap}, std::nullopt);
  if (name == "array") return OfKinds(name, {Kind::kList}, std::nullopt);
  return std::nullopt;
}

std::optional<TypeRule> PhysicalTypeRule(std::string_view name) {
  const std::optional<TypePattern> pattern = ParseTypePattern(Lowercase(name));
  if (!pattern) return std::nullopt;
  const bool is_any_decimal = pattern->type.kind == Kind::kDecimal && !pattern->fixes_width;
  return TypeRule{.name = "physicalType",
                  .expected = std::string(name),
                  .accepts = [pattern](const Field& field) { return pattern->Matches(field); },
                  .text_reads_as = is_any_decimal ? kDouble : UnlessNested(pattern->type)};
}

std::optional<int> DeclaredLength(std::string_view physical_type) {
  const std::optional<TypePattern> pattern = ParseTypePattern(Lowercase(physical_type));
  return pattern ? pattern->length : std::nullopt;
}

std::optional<TypeRule> NumberFormatRule(std::string_view name) {
  for (const int width : {8, 16, 32, 64, 128}) {
    for (const char letter : {'i', 'u', 'f'}) {
      if (name != fmt::format("{}{}", letter, width)) continue;
      if (letter == 'f' && width != 32 && width != 64) continue;
      const Type room{.kind = letter == 'f' ? Kind::kFloat : Kind::kInteger,
                      .width = width,
                      .is_unsigned = letter == 'u'};
      return TypeRule{
          .name = "format",
          .expected = fmt::format("a type that fits in {}", name),
          .accepts = [room](const Field& field) { return HasRoomFor(room, field.type); },
          .text_reads_as = room};
    }
  }
  return std::nullopt;
}

TypeRule TimeZoneRule(bool has_zone) {
  return {.name = "timezone",
          .expected = has_zone ? "a time zone" : "no time zone",
          .accepts = [has_zone](const Field& field) { return field.type.is_utc == has_zone; }};
}

TypeRule SameTypeRule(const Field& field) {
  return {.name = "type",
          .expected = DurationName(field).empty() && field.type.kind != Kind::kMap
                          ? StoredTypeName(field)
                          : MeantTypeName(field),
          .accepts =
              [field](const Field& other) {
                if (other.type != field.type) return false;
                if (field.type.kind == Kind::kStruct || field.type.kind == Kind::kList) return true;
                return StoredTypeName(other) == StoredTypeName(field) && !UnitsDiffer(field, other);
              },
          .text_reads_as = UnlessNested(field.type)};
}

}  // namespace lakelet::contract
