#pragma once

#include <cstdint>
#include <string_view>

#include "csv/dialect.h"
#include "csv/kernels/index.h"

namespace lakelet::csv {

enum class QuoteState : uint8_t {
  kFieldStart,
  kUnquoted,
  kQuoted,
  kEscaped,  // in quotes, just after an escape that is not the quote
  kClosed,   // just after a quote that ends the field, unless another follows
};

// Whether nothing but spaces lies between the last separator and `at`.
inline bool FollowsSeparator(const char* text, uint32_t at, const Dialect& dialect,
                             const uint32_t* marks, const IndexSummary& summary) {
  if (summary.marks == 0 || IsLineBreak(text[marks[summary.marks - 1]])) return false;
  const size_t start = marks[summary.marks - 1] + dialect.separator.size();
  while (at > start && text[at - 1] == ' ') --at;
  return at == start;
}

// The quoting rules, a byte at a time: for the blocks and dialects that vector code cannot take.
// Adds the marks of `text[begin, end)` to `marks` and `summary`, and returns the state at `end`.
inline QuoteState ScanBytes(const char* text, uint32_t begin, uint32_t end, QuoteState state,
                            const Dialect& dialect, uint32_t* marks, IndexSummary& summary) {
  using enum QuoteState;
  const std::string_view separator = dialect.separator;
  for (uint32_t at = begin; at < end; ++at) {
    const char byte = text[at];
    const bool is_quote = dialect.quote != 0 && byte == dialect.quote;
    if (state == kEscaped) {
      state = kQuoted;
    } else if (state == kQuoted) {
      if (is_quote) {
        state = kClosed;
      } else if (byte == dialect.escape) {
        state = kEscaped;
        summary.has_escapes = true;
      }
    } else if (is_quote &&
               (state != kUnquoted ||
                (dialect.trims && FollowsSeparator(text, at, dialect, marks, summary)))) {
      summary.has_quotes = true;
      summary.has_escapes |= state == kClosed;
      state = kQuoted;
    } else if (IsLineBreak(byte)) {
      marks[summary.marks++] = at;
      ++summary.line_breaks;
      state = kFieldStart;
    } else if (!separator.empty() && std::string_view(text + at, end - at).starts_with(separator)) {
      marks[summary.marks++] = at;
      at += separator.size() - 1;
      state = kFieldStart;
    } else if (dialect.comment != 0 && byte == dialect.comment) {
      summary.comments.push_back(at);
      while (at + 1 < end && !IsLineBreak(text[at + 1])) ++at;
    } else {
      if (state == kClosed) summary.faults.push_back(at);
      state = kUnquoted;
    }
  }
  return state;
}

}  // namespace lakelet::csv
