#pragma once

#include <string>

#include "spark/datum.h"
#include "spark/types.h"

namespace lakelet::spark {

enum class CastMode : uint8_t {
  kStrict,  // CAST
  kTry,     // a value that does not convert becomes NULL
  kAssign,  // into a column of a table
};

// For types that CanCast allows.
Datum Cast(const Datum& value, const Type& from, const Type& to, Context& context,
           CastMode mode = CastMode::kStrict);

// What a cast to STRING gives, for a value that is not NULL.
std::string ToText(const Datum& value, const Type& type, const Zone& zone);

// The same for a boolean, a number, a date or a time, whose text has at most kNumberBytes.
bool HasShortText(const Type& type);
char* WriteShortText(const Datum& value, const Type& type, const Zone& zone, char* out);

// The value as a literal, as in the name of a column.
std::string LiteralText(const Datum& value, const Type& type, const Zone& zone);

}  // namespace lakelet::spark
