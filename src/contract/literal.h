#pragma once

#include <optional>
#include <string_view>

#include "parquet/schema.h"
#include "parquet/value.h"

namespace lakelet::contract {

// A contract's value in a column's own terms, so that comparisons lose nothing.
struct Literal {
  parquet::Value value;  // the nearest at or below it, or the type's least if there is none
  int remainder = 0;     // the sign of what `value` leaves out
};

// Reads a number, an ISO 8601 date or time, a boolean or a text, whichever the type calls for.
// A timestamp without an offset is in UTC. Returns nothing for a text of another kind.
std::optional<Literal> ParseLiteral(std::string_view text, const parquet::Type& type);

std::optional<double> ParseNumber(std::string_view text);

}  // namespace lakelet::contract
