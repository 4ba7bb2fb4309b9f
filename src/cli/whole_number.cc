#include "cli/whole_number.h"

#include <charconv>
#include <string_view>

namespace lakelet::cli {
namespace {

template <class Number>
std::optional<Number> ParseDigits(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<uint64_t> ParseWholeNumber(std::string text) {
  std::erase(text, '_');
  const size_t mark = text.find_first_of("eE");
  if (mark == std::string::npos) return ParseDigits<uint64_t>(text);

  if (text[mark + 1] == '+') text.erase(mark + 1, 1);  // as printf writes it
  const std::optional<uint8_t> exponent = ParseDigits<uint8_t>(text.substr(mark + 1));
  text.resize(mark);
  size_t decimals = 0;
  if (const size_t point = text.find('.'); point != std::string::npos) {
    decimals = text.erase(point, 1).size() - point;
  }
  if (text.empty() || !exponent || decimals > *exponent) return std::nullopt;
  return ParseDigits<uint64_t>(text.append(*exponent - decimals, '0'));
}

}  // namespace lakelet::cli
