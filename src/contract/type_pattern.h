#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/schema.h"

namespace lakelet::contract {

// The types that a name stands for. What the name leaves out is open: `timestamp` has any unit.
struct TypePattern {
  parquet::Type type;
  bool fixes_width = false;
  bool fixes_scale = false;
  bool fixes_zone = false;
  std::optional<int> length;          // of VARCHAR(n), which Parquet does not store
  std::string duration;               // such as "duration[s]", whose unit only Arrow stores
  std::string name;                   // as a field of a struct
  std::vector<TypePattern> children;  // if empty, any will do

  bool Matches(const parquet::Field& field) const;
};

// Reads the spellings of Arrow, Spark, DuckDB and standard SQL, in lower case.
std::optional<TypePattern> ParseTypePattern(std::string_view text);

}  // namespace lakelet::contract
