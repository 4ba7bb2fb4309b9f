#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lakelet::spark {

struct Token {
  enum Form : uint8_t { kEnd, kWord, kQuotedName, kText, kNumber, kSymbol };

  Form form = kEnd;
  std::string text;  // without quotes and escapes; of a `?`, its number
  std::string key;   // a word in lower case, or a symbol; else empty
  size_t start = 0;
  size_t end = 0;

  bool IsName() const { return form == kWord || form == kQuotedName; }
};

using Tokens = std::vector<Token>;

// The tokens of the statement that starts at `from`. The last is a kEnd, which covers the
// semicolon if there is one. In a `macro`, words may start with a dollar sign. Throws PlacedError.
Tokens Tokenize(std::string_view sql, size_t from = 0, bool macro = false);

// Whether it is a table function of DuckDB's, in whose arguments a backslash is a plain character.
bool IsFileFunction(std::string_view name);

}  // namespace lakelet::spark
