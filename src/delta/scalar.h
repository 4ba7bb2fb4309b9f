#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "delta/schema.h"

namespace lakelet::delta {

using Int128 = __int128;

// A value of a primitive type, other than null. Integers, booleans, decimals (unscaled), dates
// (days) and timestamps (microseconds) are Int128; strings and binaries are bytes.
using Scalar = std::variant<Int128, double, std::string>;

// Reads a partition value or a bound from statistics. Nothing unless the text is exactly a value of
// the type. A timestamp with no zone is in UTC.
std::optional<Scalar> ParseScalar(std::string_view text, const Type& type);

// The text of a partition value.
std::string ScalarText(const Scalar& value, const Type& type);

// A time in milliseconds since the epoch, for messages.
std::string TimeText(int64_t milliseconds);

}  // namespace lakelet::delta
