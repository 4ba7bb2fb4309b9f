#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text in UTF-8, whose characters are code points.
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

// -1 unless it is a digit in some base up to 36.
int DigitValue(char c);

// These three know ASCII letters alone, as keywords need.
std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
bool SameWord(std::string_view left, std::string_view right);

// Whether `word` is one of `words`, which spaces separate.
bool HasWord(std::string_view words, std::string_view word);

// Without the spaces and control codes at both ends.
std::string_view Trimmed(std::string_view text);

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

// By Unicode's full rules, under which ß becomes SS.
std::string UpperCase(std::string_view text);
std::string LowerCase(std::string_view text);
std::string TitleCase(std::string_view word);

std::string Hex(std::string_view bytes);
std::optional<std::string> Unhex(std::string_view text);
std::string Base64(std::string_view bytes);

// In backticks, unless it is a plain word.
std::string QuotedName(std::string_view name);

}  // namespace lakelet::spark
