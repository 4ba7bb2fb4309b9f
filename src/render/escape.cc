#include "render/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "render/text_column.h"
#include "render/unicode.h"

namespace lakelet::render {
namespace {

// In blocks of a fixed size, without an early exit, the compiler uses vector instructions.
template <class Predicate>
bool AnyByte(std::string_view text, Predicate predicate) {
  constexpr size_t kBlock = 64;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    uint8_t found = 0;
#pragma omp simd reduction(| : found)
    for (size_t at = 0; at < kBlock; ++at) found |= predicate(static_cast<uint8_t>(text[at]));
    if (found != 0) return true;
  }
  return std::ranges::any_of(text,
                             [&](char byte) { return predicate(static_cast<uint8_t>(byte)); });
}

bool HasCsvSyntax(std::string_view text, char separator) {
  return AnyByte(text, [separator](uint8_t byte) {
    return byte == static_cast<uint8_t>(separator) || byte == '"' || byte == '\n' || byte == '\r';
  });
}

// Without quotes, empty text would be NULL, and an apostrophe could be taken for a quote.
bool StartsAmbiguously(std::string_view text) {
  return text.empty() || text[0] == '\'';
}

bool IsControl(char32_t code) {
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
         reorders;
}

char* WriteControl(char32_t code, char* out) {
  switch (code) {
    case '\n':
      return std::copy_n("\\n", 2, out);
    case '\r':
      return std::copy_n("\\r", 2, out);
    case '\t':
      return std::copy_n("\\t", 2, out);
    default:
      return fmt::format_to(out, "\\u{:04x}", static_cast<uint32_t>(code));
  }
}

constexpr size_t kLongestEscape = 6;

std::string SpellOutControls(std::string_view text, bool keep_layout) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    if (code == kNotUtf8) {
      out += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    } else if (!IsControl(code) || (keep_layout && (code == '\n' || code == '\t'))) {
      out += text.substr(0, size);
    } else {
      char escape[kLongestEscape];
      out.append(escape, WriteControl(code, escape));
    }
    text.remove_prefix(size);
  }
  return out;
}

bool IsAlphanumeric(char byte) {
  const auto lower = static_cast<char>(byte | 0x20);
  return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9');
}

// For values that need no more than that.
void AddInQuotes(const TextColumn& plain, std::string_view null, TextColumn& out) {
  out.AddEachOf(plain, 2, null, [values = plain.View()](size_t row, char* end) {
    *end = '"';
    end = values.CopyPadded(row, end + 1);
    *end = '"';
    return end + 1;
  });
}

bool MayBeFormula(std::string_view text) {
  return !text.empty() && !IsAlphanumeric(text[0]);
}

}  // namespace

std::string Printable(std::string_view text) {
  return SpellOutControls(text, /*keep_layout=*/true);
}

std::string PrintableLine(std::string_view text) {
  return SpellOutControls(text, /*keep_layout=*/false);
}

std::string JsonString(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    valid += code == kNotUtf8 ? "\ufffd" : text.substr(0, size);
    text.remove_prefix(size);
  }
  TextColumn column;
  AddJsonString(valid, column);
  return std::string(column[0]);
}

bool NeedsJsonEscapes(std::string_view text) {
  return AnyByte(text, [](uint8_t byte) { return byte < 0x20 || byte == '"' || byte == '\\'; });
}

void AddJsonString(std::string_view text, TextColumn& out) {
  const bool escapes = NeedsJsonEscapes(text);
  char* end = out.Begin((text.size() * (escapes ? kLongestEscape : 1)) + 2);
  *end++ = '"';
  if (escapes) {
    for (const char byte : text) {
      if (static_cast<uint8_t>(byte) < 0x20) {
        end = WriteControl(static_cast<uint8_t>(byte), end);
        continue;
      }
      if (byte == '"' || byte == '\\') *end++ = '\\';
      *end++ = byte;
    }
  } else {
    end = std::ranges::copy(text, end).out;
  }
  *end++ = '"';
  out.End(end);
}

void AddJsonStrings(const TextColumn& plain, TextColumn& out) {
  if (NeedsJsonEscapes(plain.AllBytes())) {
    for (size_t row = 0; row < plain.Size(); ++row) {
      plain.IsNull(row) ? out.AddNull("null") : AddJsonString(plain[row], out);
    }
    return;
  }
  AddInQuotes(plain, "null", out);
}

void AddCsvField(std::string_view text, char separator, TextColumn& out) {
  if (StartsAmbiguously(text) || HasCsvSyntax(text, separator)) {
    AddQuotedCsvField(text, out);
  } else {
    out.Add(text);
  }
}

void AddQuotedCsvField(std::string_view text, TextColumn& out) {
  char* end = out.Begin((text.size() * 2) + 2);
  *end++ = '"';
  for (const char byte : text) {
    if (byte == '"') *end++ = '"';
    *end++ = byte;
  }
  *end++ = '"';
  out.End(end);
}

void AddSpreadsheetText(std::string_view text, TextColumn& out) {
  if (!MayBeFormula(text)) return AddQuotedCsvField(text, out);
  const size_t first = text.find_first_not_of(" \t\r\n");
  const auto starts_formula = [&](std::string_view sign) {
    return text.substr(first).starts_with(sign);
  };
  // Some editions take the full-width signs too.
  constexpr auto kSigns =
      std::to_array<std::string_view>({"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  if (first != std::string_view::npos && std::ranges::any_of(kSigns, starts_formula)) {
    AddQuotedCsvField(std::string("'").append(text), out);
  } else {
    AddQuotedCsvField(text, out);
  }
}

void AddSpreadsheetTexts(const TextColumn& plain, TextColumn& out) {
  bool is_plain = plain.AllBytes().find('"') == std::string_view::npos;
  for (size_t row = 0; is_plain && row < plain.Size(); ++row) is_plain = !MayBeFormula(plain[row]);
  if (is_plain) return AddInQuotes(plain, "", out);
  for (size_t row = 0; row < plain.Size(); ++row) {
    plain.IsNull(row) ? out.AddNull() : AddSpreadsheetText(plain[row], out);
  }
}

bool HasOtherSeparator(std::string_view text) {
  return AnyByte(text, [](uint8_t byte) { return byte == ';' || byte == '\t' || byte == '|'; });
}

bool NeedsCsvQuotes(const TextColumn& column, char separator) {
  for (size_t row = 0; row < column.Size(); ++row) {
    if (StartsAmbiguously(column[row]) && !column.IsNull(row)) return true;
  }
  return HasCsvSyntax(column.AllBytes(), separator);
}

bool NeedsMarkdownEscapes(std::string_view text) {
  // Any but letters, digits, and the marks that numbers and times have.
  return AnyByte(text, [](uint8_t byte) {
    const auto lower = static_cast<uint8_t>(byte | 0x20);
    return (lower < 'a' || lower > 'z') && (byte < '+' || byte > ':') && byte != ' ';
  });
}

void AddMarkdownCell(std::string_view text, TextColumn& out) {
  if (!NeedsMarkdownEscapes(text)) {
    out.Add(text);
    return;
  }
  char* end = out.Begin(text.size() * kLongestEscape);
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = FirstCharacter(text.substr(at));
    switch (code) {
      case '\n':
        end = std::copy_n("<br>", 4, end);
        break;
      case '_':  // means nothing inside a word
        if (at > 0 && IsAlphanumeric(text[at - 1]) && at + 1 < text.size() &&
            IsAlphanumeric(text[at + 1])) {
          *end++ = '_';
          break;
        }
        [[fallthrough]];
      case '\\':
      case '|':
      case '*':
      case '`':
      case '~':
      case '[':
      case ']':
      case '<':
      case '&':
      case '$':
        *end++ = '\\';
        *end++ = text[at];
        break;
      default:
        end = IsControl(code) ? WriteControl(code, end) : std::copy_n(&text[at], size, end);
    }
    at += size;
  }
  out.End(end);
}

}  // namespace lakelet::render
