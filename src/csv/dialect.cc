#include "csv/dialect.h"

#include <algorithm>

namespace lakelet::csv {

std::string_view Unquote(std::string_view field, const Dialect& dialect, std::string& scratch) {
  if (!IsQuoted(field, dialect)) return field;
  const std::string_view inner = field.substr(1, field.size() - 2);
  const auto next_special = [&](size_t from) {
    const size_t quote = inner.find(dialect.quote, from);
    if (dialect.escape == dialect.quote) return quote;
    return std::min(quote, inner.substr(0, quote).find(dialect.escape, from));
  };
  size_t special = next_special(0);
  if (special == std::string_view::npos) return inner;
  scratch.clear();
  size_t copied = 0;
  while (special < inner.size() - 1) {
    const char next = inner[special + 1];
    const bool is_escape = next == dialect.quote || next == dialect.escape;
    if (is_escape) {
      scratch.append(inner, copied, special - copied);
      copied = special + 1;
    }
    special = next_special(special + 2);
  }
  return scratch.append(inner, copied);
}

std::string_view TrimSpaces(std::string_view text) {
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string FoldCase(std::string_view name) {
  std::string folded(name);
  for (char& byte : folded) {
    if (byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte | ' ');
  }
  return folded;
}

}  // namespace lakelet::csv
