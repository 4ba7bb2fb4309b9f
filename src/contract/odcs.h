#pragma once

#include <string>
#include <string_view>

#include "contract/contract.h"
#include "parquet/schema.h"
#include "storage/storage.h"

// The Open Data Contract Standard, 3.0 and 3.1:
// https://bitol-io.github.io/open-data-contract-standard
namespace lakelet::contract {

// `table` chooses among several. Throws, naming the line, if the contract is malformed; what is
// well formed but not understood becomes a rule that is `unsupported`.
Contract ReadContract(const storage::InputFile& file, std::string_view table = {});

// The same from YAML or JSON in memory. `path` is for error messages.
Contract ParseContract(const std::string& text, const std::string& path,
                       std::string_view table = {});

// A contract in YAML that any file with this schema passes, for a person to add rules to. The
// widths of a CSV file's numbers are our own choice, so `is_text` leaves them out.
std::string DraftContract(const parquet::Schema& schema, const std::string& table, bool is_text);

}  // namespace lakelet::contract
