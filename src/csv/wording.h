#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Pieces of messages.
namespace lakelet::csv {

// `line 3`, or `lines 3 to 5`.
std::string LineSpan(uint64_t first, uint64_t last);

// The start of a file's text, in quotes, on one line and as valid UTF-8.
std::string Excerpt(std::string_view text);

}  // namespace lakelet::csv
