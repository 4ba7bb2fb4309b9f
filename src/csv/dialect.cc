#include "csv/dialect.h"

namespace lakelet::csv {

std::string_view Unquote(std::string_view field, const Dialect& dialect, std::string& scratch) {
  if (!IsQuoted(field, dialect)) return field;
  const std::string_view inner = field.substr(1, field.size() - 2);
  const auto is_special = [&](char byte) {
    return byte == dialect.quote || byte == dialect.escape;
  };
  if (inner.find(dialect.quote) == std::string_view::npos &&
      inner.find(dialect.escape) == std::string_view::npos) {
    return inner;
  }
  scratch.clear();
  for (size_t i = 0; i < inner.size(); ++i) {
    if (is_special(inner[i]) && i + 1 < inner.size() && is_special(inner[i + 1])) ++i;
    scratch.push_back(inner[i]);
  }
  return scratch;
}

std::string_view TrimSpaces(std::string_view text) {
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace lakelet::csv
