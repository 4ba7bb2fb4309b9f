#pragma once

#include <string>
#include <variant>

#include "parquet/schema.h"

namespace lakelet::parquet {

using Int128 = __int128;

// One value of a leaf column. Values of one column hold the same alternative, and compare in the
// column's order.
//   Int128       booleans, integers, unscaled decimals, days, and ticks of a time or timestamp
//   double       floats
//   std::string  text and bytes
using Value = std::variant<Int128, double, std::string>;

// The value as people and SQL write it: 12.50, 2024-05-06 18:30:00, or \xFF for a byte.
std::string FormatValue(const Value& value, const Type& type);

// `bytes` if they are UTF-8, and otherwise with those outside printable ASCII as \xFF.
std::string TextOrEscapedBytes(std::string_view bytes);

// 10 to the power of `exponent`, which is from 0 to 38.
Int128 PowerOfTen(int exponent);

}  // namespace lakelet::parquet
