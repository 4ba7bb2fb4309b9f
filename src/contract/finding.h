#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lakelet::contract {

enum class Outcome : uint8_t {
  kPass,
  kFail,
  kUndecided,   // it needs data that was not read
  kNotChecked,  // Lakelet does not know how
};

enum class Evidence : uint8_t { kNone, kFooter, kData };

// How one rule fared on one file.
struct Finding {
  std::string column;  // such as "address.zip" or "tags[]"; empty for the file as a whole
  std::string rule;
  Outcome outcome = Outcome::kPass;
  Evidence evidence = Evidence::kNone;
  std::string expected;
  std::string found;  // or why the rule is not settled
};

// "pass", "fail", "undecided" or "not checked"
std::string_view OutcomeName(Outcome outcome);

// "footer", "data", or empty
std::string_view EvidenceName(Evidence evidence);

}  // namespace lakelet::contract
