#pragma once

#include <string>

#include "spark/cast.h"
#include "spark/json.h"

// Within a query a variant is JSON with sorted keys, in which the form of a number tells its type:
// 1 is a BIGINT, 1.5 a DECIMAL and 1.5E0 a DOUBLE.
namespace lakelet::spark {

inline constexpr JsonSyntax kVariantSyntax = {.non_numbers = true, .sorts_keys = true};
[[noreturn]] void FailNoVariant();

Json ReadVariant(const Datum& value, Context& memory);
Datum VariantValue(const Json& variant, Context& memory);

// As a user sees it.
std::string VariantJson(const Json& variant);

Datum ToVariant(const Datum& value, const Type& type, Context& memory);
Datum FromVariant(const Json& variant, const Type& to, Context& context, CastMode mode);

// Objects are structs in it.
Type VariantType(const Json& variant);

// The type that holds the values of two that were inferred, or else `otherwise` at that place.
Type MergedType(const Type& left, const Type& right, TypeId otherwise);

}  // namespace lakelet::spark
