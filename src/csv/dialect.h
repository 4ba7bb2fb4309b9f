#pragma once

#include <string>
#include <string_view>

namespace lakelet::csv {

// How a file marks its fields. Any of LF, CRLF, CR and CR CR LF ends a record.
struct Dialect {
  std::string separator = ",";  // empty in a file of one column
  char quote = '"';             // 0 for none; special only at the start of a field
  char escape = '"';            // inside quotes, makes the next quote or escape plain text
  char comment = 0;             // outside quotes, starts text that is left out, to the line's end
  bool trims = false;           // spaces round a field, quoted or not, are no part of it

  bool operator==(const Dialect&) const = default;
};

inline bool IsLineBreak(char byte) {
  return byte == '\n' || byte == '\r';
}

inline bool IsQuoted(std::string_view field, const Dialect& dialect) {
  return field.size() >= 2 && dialect.quote != 0 && field.front() == dialect.quote &&
         field.back() == dialect.quote;
}

// The text that a field stands for, without its quotes and escapes. It may point into `scratch`.
std::string_view Unquote(std::string_view field, const Dialect& dialect, std::string& scratch);

std::string_view TrimSpaces(std::string_view text);

// Whether a field has nothing but white space, in quotes or not.
inline bool IsEmptyField(std::string_view field, const Dialect& dialect) {
  if (IsQuoted(field, dialect)) field = field.substr(1, field.size() - 2);
  return field.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

// Names are compared without regard to the case of ASCII letters, as SQL compares them.
std::string FoldCase(std::string_view name);

}  // namespace lakelet::csv
