#pragma once

#include <optional>
#include <string_view>

#include "contract/contract.h"

// The ways in which a contract names a type. Those that return nothing do not know the name.
namespace lakelet::contract {

// Version 3.0 has no `timestamp` or `time`, so its `date` covers them.
std::optional<TypeRule> LogicalTypeRule(std::string_view name, bool date_covers_times);

// A name from Arrow or SQL, in any case: `int64`, `DECIMAL(10,2)`, `array<string>`, `BIGINT[]`.
std::optional<TypeRule> PhysicalTypeRule(std::string_view name);

// The length in a name such as `VARCHAR(40)`.
std::optional<int> DeclaredLength(std::string_view physical_type);

// `i8` to `u128`, `f32` or `f64`, which must have room for every value of the column's type.
std::optional<TypeRule> NumberFormatRule(std::string_view name);

TypeRule TimeZoneRule(bool has_zone);

// The type of `field`. Of a struct or a list, it asks only for a struct or a list.
TypeRule SameTypeRule(const parquet::Field& field);

}  // namespace lakelet::contract
