#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text in UTF-8, whose characters are code points. Here and elsewhere, a function that takes
// `char* out` writes there, and returns the end of what it wrote.
namespace lakelet::spark {

inline bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}
inline bool IsLetter(char c) {
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
inline bool StartsCharacter(char c) {
  return (c & 0xC0) != 0x80;
}

inline char LowerLetter(char c) {
  return IsLetter(c) ? static_cast<char>(c | 0x20) : c;
}

// Eight bytes at once. A byte times kEachByte is that byte in every place.
inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline uint64_t EightBytes(const char* first) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, first, sizeof bytes);
  return bytes;
}

// Most values are so short that a call of memcpy takes longer than two moves that overlap.
inline char* WriteText(std::string_view text, char* out) {
  const size_t size = text.size();
  const auto move_ends = [&](size_t width) {
    std::memcpy(out, text.data(), width);
    std::memcpy(out + size - width, text.data() + size - width, width);
  };
  if (size > 32) {
    std::memcpy(out, text.data(), size);
  } else if (size >= 16) {
    move_ends(16);
  } else if (size >= 8) {
    move_ends(8);
  } else if (size >= 4) {
    move_ends(4);
  } else if (size > 0) {
    move_ends(1);
    out[size / 2] = text[size / 2];
  }
  return out + size;
}

// As ==, and for the same reason without a call.
inline bool SameText(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  const auto same_ends = [&](size_t width) {
    return std::memcmp(left.data(), right.data(), width) == 0 &&
           std::memcmp(&left[size - width], &right[size - width], width) == 0;
  };
  if (size > 32) return left == right;
  if (size >= 8) return size >= 16 ? same_ends(16) : same_ends(8);
  if (size >= 2) return size >= 4 ? same_ends(4) : same_ends(2);
  return size == 0 || left[0] == right[0];
}

// -1 unless it is a digit in some base up to 36.
int DigitValue(char c);

// These three know ASCII letters alone, as keywords need.
std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
bool SameWord(std::string_view left, std::string_view right);

// Whether `word` is one of `words`, which spaces separate.
bool HasWord(std::string_view words, std::string_view word);

// Without the spaces and control codes at both ends.
inline std::string_view Trimmed(std::string_view text) {
  const auto blank = [](unsigned char c) { return c <= ' ' || c == 0x7F; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

bool IsAscii(std::string_view text);
int64_t CharacterCount(std::string_view text);

// The offset of the character with this index, or the size of the text.
size_t CharacterOffset(std::string_view text, int64_t index);

// Removes the first character and returns it. Bytes that are not UTF-8 give a negative number.
int32_t TakeCharacter(std::string_view& text);
void AppendCharacter(std::string& text, char32_t character);
std::u32string Decode(std::string_view text);
std::string Encode(std::u32string_view characters);

// With U+FFFD in place of what is not UTF-8.
std::string MakeValid(std::string_view bytes);

// By Unicode's full rules, under which ß becomes SS. No text grows more than kCaseGrowth times.
inline constexpr size_t kCaseGrowth = 3;
char* WriteUpperCase(std::string_view text, char* out);
char* WriteLowerCase(std::string_view text, char* out);
std::string UpperCase(std::string_view text);
std::string LowerCase(std::string_view text);
std::string TitleCase(std::string_view word);

char* WriteHex(std::string_view bytes, bool capitals, char* out);
std::string Hex(std::string_view bytes);
char* WriteUnhexed(std::string_view text, char* out);  // null if it is not hexadecimal
std::optional<std::string> Unhex(std::string_view text);
char* WriteBase64(std::string_view bytes, char* out);
std::string Base64(std::string_view bytes);

// In backticks, unless it is a plain word.
std::string QuotedName(std::string_view name);

}  // namespace lakelet::spark
