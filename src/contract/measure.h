#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "contract/contract.h"
#include "contract/finding.h"
#include "parquet/schema.h"
#include "parquet/value.h"

namespace lakelet::contract {

// A column of a file, or a part of one.
struct Target {
  std::string name;
  size_t position = 0;                      // of the column in the file
  std::vector<const parquet::Field*> path;  // from the column down to the part
  parquet::Type type;                       // of its values; for CSV, the one they are read as
  std::string text_format;

  const parquet::Field& Field() const { return *path.back(); }
};

// A rule made ready for the columns of one schema. It points into the schema.
struct Measure {
  Rule rule;
  std::vector<Target> targets;  // none for a count of rows, and several only for a compound key
  std::optional<parquet::Value> limit;  // of a range, a length or a multiple
  bool limit_offends = false;           // the limit itself is out of range
  std::vector<parquet::Value> values;   // those of the rule's that the column can hold, sorted
};

// Sets `rule.unsupported` if the rule makes no sense for the targets' types.
Measure Prepare(Rule rule, std::vector<Target> targets);

// What is known of a measure's count, with one of the values that it counts.
struct Tally {
  CountRange count;
  std::optional<std::string> example;
};

// The outcome is undecided if the tally leaves the rule in doubt.
Finding Judge(const Measure& measure, const Tally& tally, int64_t rows, Evidence evidence);

Finding NotChecked(const Measure& measure, std::string reason);

}  // namespace lakelet::contract
