#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "contract/threshold.h"
#include "parquet/schema.h"

namespace lakelet::contract {

// What a rule counts. Nulls count only where they are named.
enum class Metric : uint8_t {
  kRows,
  kNulls,
  kBelow,          // values under `argument`, and NaNs
  kAbove,          // values over `argument`, and NaNs
  kShorter,        // texts or lists shorter than `argument`
  kLonger,         // texts or lists longer than `argument`
  kNotMultiple,    // numbers that are no multiple of `argument`
  kRepeatedItems,  // lists that hold an item twice
  kInvalid,        // values that are not among `values`, or do not match the pattern `argument`
  kMissing,        // nulls, and values among `values`
  kDuplicates,     // repeats of an earlier value, or of an earlier combination of `columns`
  kUnconvertible,  // fields of a CSV file that do not read as the column's type
};

// Every rule about data is a count, and the counts that pass.
struct Rule {
  std::string name;      // as the contract has it, such as "minimum"
  std::string expected;  // in words, such as "at least 0"
  Metric metric = Metric::kRows;
  Threshold threshold;
  std::string argument;
  bool is_exclusive = false;  // `argument` itself is out of range too
  std::optional<std::vector<std::string>> values;
  std::vector<std::string> columns;
  std::string unsupported;  // if set, why the rule cannot be checked
};

struct TypeRule {
  std::string name;
  std::string expected;
  std::function<bool(const parquet::Field&)> accepts;
  std::optional<parquet::Type> text_reads_as;  // what the rule means for a CSV field
};

// What is expected of a column, of a part of one, or of the table as a whole.
struct Property {
  std::string name;
  std::vector<TypeRule> types;
  std::vector<Rule> rules;
  bool is_primary_key = false;
  std::string text_format;  // how a CSV file writes dates and times, for strptime

  std::optional<std::vector<Property>> fields;  // if absent, any will do
  std::vector<Property> items;                  // one at most, for the element of a list
};

// A contract describes one table, whose `fields` are its columns.
using Contract = Property;

// The contract that asks for the same names and types as `schema` has.
Contract ContractLike(const parquet::Schema& schema);

}  // namespace lakelet::contract
