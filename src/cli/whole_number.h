#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lakelet::cli {

// Reads 2500000, 2_500_000 or 2.5e6, exactly. Returns nothing for a fraction or an overflow.
std::optional<uint64_t> ParseWholeNumber(std::string text);

}  // namespace lakelet::cli
