#pragma once

#include <string>
#include <string_view>

namespace lakelet::csv {

// How a file marks its fields. Any of LF, CRLF and CR ends a record.
struct Dialect {
  std::string separator = ",";  // empty in a file of one column
  char quote = '"';             // 0 for none; special only at the start of a field
  char escape = '"';            // inside quotes, makes the next quote or escape plain text

  bool operator==(const Dialect&) const = default;
};

inline bool IsLineBreak(char byte) {
  return byte == '\n' || byte == '\r';
}

inline bool IsQuoted(std::string_view field, const Dialect& dialect) {
  return field.size() >= 2 && dialect.quote != 0 && field.front() == dialect.quote;
}

// The text that a field stands for, without its quotes and escapes. It may point into `scratch`.
std::string_view Unquote(std::string_view field, const Dialect& dialect, std::string& scratch);

std::string_view TrimSpaces(std::string_view text);

}  // namespace lakelet::csv
