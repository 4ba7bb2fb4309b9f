#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "contract/contract.h"
#include "contract/finding.h"
#include "contract/measure.h"
#include "parquet/schema.h"

namespace lakelet::contract {

// What is asked of a file besides its contract.
struct Policy {
  bool allow_extra = false;         // columns that the contract does not list
  bool allow_missing = false;       // listed columns that are not `required`
  std::vector<std::string> absent;  // columns that must not be there
  std::optional<uint64_t> min_rows;
};

// A contract laid over one schema. It holds for every file that has the schema.
struct Plan {
  std::vector<Finding> findings;  // what the schema settles, and what cannot be checked
  std::vector<Measure> measures;  // what depends on the file's values
};

// For a CSV file `is_text` is set, and `schema` has the types that its columns appear to have.
// The plan points into the schema.
Plan MakePlan(const Contract& contract, const Policy& policy, const parquet::Schema& schema,
              bool is_text);

}  // namespace lakelet::contract
