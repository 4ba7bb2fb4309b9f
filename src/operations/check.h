#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/contract.h"
#include "contract/finding.h"
#include "contract/plan.h"
#include "operations/file_host.h"

namespace lakelet::operations {

// Where a contract comes from. With neither file, it asks for nothing.
struct ContractSource {
  std::string contract;  // a file in the Open Data Contract Standard
  std::string table;     // which of its tables, if it has several
  std::string like;      // or a Parquet or CSV file with the right names and types
};

contract::Contract LoadContract(const ContractSource& source, const FileHost& host);

struct CheckOptions {
  contract::Policy policy;
  bool footer_only = false;      // leave undecided whatever needs the data
  bool allow_unchecked = false;  // a rule that is not checked does not hold a file back
  bool all_rules = false;        // keep the findings that pass too
};

enum class Verdict : uint8_t { kPass, kFail, kUndecided, kError };

// "pass", "fail", "undecided" or "error"
std::string_view VerdictName(Verdict verdict);

struct FileCheck {
  std::string path;
  Verdict verdict = Verdict::kError;
  std::string error;             // why the file could not be read, or why a pattern gave none
  storage::FileVersion version;  // of the file that was judged
  std::optional<int64_t> rows;
  size_t from_footer = 0;  // rules settled there
  size_t from_data = 0;
  std::vector<contract::Finding> findings;
};

// Gives a verdict on each file that the names, folders and globs give. A Parquet file's rules are
// settled from its footer where that proves the answer; otherwise only the columns and row groups
// in doubt are read. A CSV file is scanned. A file's fault goes in its verdict, and is not thrown.
std::vector<FileCheck> Check(std::span<const std::string> patterns,
                             const contract::Contract& contract, const CheckOptions& options,
                             const FileHost& host);

// One line, such as "qty: required: expected no nulls, found 2 nulls (from the footer)".
std::string DescribeFinding(const contract::Finding& finding);

}  // namespace lakelet::operations
