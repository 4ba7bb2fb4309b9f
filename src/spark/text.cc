#include "spark/text.h"

#include <mbedtls/base64.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace lakelet::spark {
namespace {

char LowerLetter(char c) {
  return IsLetter(c) ? static_cast<char>(c | 0x20) : c;
}

bool IsCased(char32_t c) {
  const auto code = static_cast<int32_t>(c);
  return utf8proc_islower(code) != 0 || utf8proc_isupper(code) != 0;
}

// A letter whose capital is several letters also folds to several.
void AppendUpper(std::string& text, char32_t c) {
  std::array<int32_t, 4> folded{};
  const auto code = static_cast<int32_t>(c);
  const auto count =
      utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  if (count < 2 || utf8proc_category(code) == UTF8PROC_CATEGORY_LU) {
    AppendCharacter(text, utf8proc_toupper(code));
    return;
  }
  for (int i = 0; i < count; ++i) AppendCharacter(text, utf8proc_toupper(folded[i]));
}

}  // namespace

int DigitValue(char c) {
  if (IsDigit(c)) return c - '0';
  return IsLetter(c) ? LowerLetter(c) - 'a' + 10 : -1;
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = LowerLetter(c);
  return lower;
}

std::string Upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = IsLetter(c) ? static_cast<char>(c & ~0x20) : c;
  return upper;
}

bool SameWord(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, LowerLetter, LowerLetter);
}

bool HasWord(std::string_view words, std::string_view word) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::string_view Trimmed(std::string_view text) {
  const auto blank = [](unsigned char c) { return c <= ' ' || c == 0x7F; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; !separator.empty() && (at = text.find(separator)) < text.size();) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

int64_t CharacterCount(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
}

size_t CharacterOffset(std::string_view text, int64_t index) {
  size_t at = 0;
  while (at < text.size() && (!StartsCharacter(text[at]) || index-- > 0)) ++at;
  return at;
}

int32_t TakeCharacter(std::string_view& text) {
  int32_t character = -1;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character);
  size_t taken = std::max<ptrdiff_t>(size, 1);
  if (size < 0) {  // the start of a longer character counts as one fault
    const auto first = static_cast<uint8_t>(text[0]);
    const size_t promised = first >= 0xE0 && first <= 0xF4 ? 3 + (first >= 0xF0) : 1;
    while (taken + 1 < promised && taken < text.size() && !StartsCharacter(text[taken])) ++taken;
  }
  text.remove_prefix(taken);
  return character;
}

void AppendCharacter(std::string& text, char32_t character) {
  std::array<uint8_t, 4> bytes{};
  const bool valid = utf8proc_codepoint_valid(static_cast<int32_t>(character));
  const auto size =
      utf8proc_encode_char(valid ? static_cast<int32_t>(character) : '?', bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

std::u32string Decode(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) {
    const int32_t character = TakeCharacter(text);
    characters += character < 0 ? U'\uFFFD' : static_cast<char32_t>(character);
  }
  return characters;
}

std::string Encode(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) AppendCharacter(text, character);
  return text;
}

std::string MakeValid(std::string_view bytes) {
  return IsAscii(bytes) ? std::string(bytes) : Encode(Decode(bytes));
}

std::string UpperCase(std::string_view text) {
  if (IsAscii(text)) return Upper(text);
  std::string upper;
  for (const char32_t c : Decode(text)) AppendUpper(upper, c);
  return upper;
}

std::string LowerCase(std::string_view text) {
  if (IsAscii(text)) return Lower(text);
  const std::u32string letters = Decode(text);
  std::string lower;
  for (size_t i = 0; i < letters.size(); ++i) {
    if (letters[i] == U'İ') {
      lower += "i\u0307";
    } else if (letters[i] == U'Σ' && i > 0 && IsCased(letters[i - 1]) && !IsCased(letters[i + 1])) {
      lower += "ς";
    } else {
      AppendCharacter(lower, utf8proc_tolower(static_cast<int32_t>(letters[i])));
    }
  }
  return lower;
}

std::string TitleCase(std::string_view word) {
  if (word.empty()) return "";
  std::string_view rest = word;
  const int32_t first = TakeCharacter(rest);
  const std::string_view head = word.substr(0, word.size() - rest.size());
  std::string title = UpperCase(head);
  if (const size_t second = CharacterOffset(title, 1); second < title.size()) {
    title = title.substr(0, second) + LowerCase(title.substr(second));
  } else {
    title.clear();
    AppendCharacter(title, utf8proc_totitle(first));
  }
  return title + LowerCase(word).substr(LowerCase(head).size());
}

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string text;
  for (const unsigned char byte : bytes) (text += kDigits[byte >> 4]) += kDigits[byte & 15];
  return text;
}

std::optional<std::string> Unhex(std::string_view text) {
  const std::string digits = std::string(text.size() % 2, '0').append(text);
  if (digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return std::nullopt;
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>((DigitValue(digits[i]) * 16) + DigitValue(digits[i + 1]));
  }
  return bytes;
}

std::string Base64(std::string_view bytes) {
  std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  size_t size = 0;
  mbedtls_base64_encode(reinterpret_cast<uint8_t*>(text.data()), text.size(), &size,
                        reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  text.resize(size);
  return text;
}

std::string QuotedName(std::string_view name) {
  const bool plain = !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '_';
  });
  if (plain) return std::string(name);
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

}  // namespace lakelet::spark
