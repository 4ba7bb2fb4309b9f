#include "csv/wording.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>

namespace lakelet::csv {

std::string LineSpan(uint64_t first, uint64_t last) {
  return first >= last ? fmt::format("line {}", first) : fmt::format("lines {} to {}", first, last);
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kShownBytes = 60;
  std::string_view shown = text.substr(0, std::min(kShownBytes, text.find_first_of("\r\n")));
  shown = shown.substr(0, simdutf::validate_utf8_with_errors(shown.data(), shown.size()).count);
  return fmt::format("'{}{}'", shown, shown.size() < text.size() ? "..." : "");
}

}  // namespace lakelet::csv
