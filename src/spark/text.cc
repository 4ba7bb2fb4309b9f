#include "spark/text.h"

#include <simdutf.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <utility>

namespace lakelet::spark {
namespace {

constexpr uint64_t kHighBits = kEachByte * 0x80;

// Changes the case of the 26 letters from `first` on. The text is ASCII, so no sum carries.
char* WriteSwappingCase(std::string_view text, char first, char* out) {
  const auto swapped = [first](uint64_t bytes) {
    const uint64_t from_first = bytes + (kEachByte * (0x80 - first));
    const uint64_t past_last = bytes + (kEachByte * (0x80 - first - 26));
    return bytes ^ ((from_first & ~past_last & kHighBits) >> 2);
  };
  if (text.size() < 8) {
    for (const uint8_t c : text) *out++ = static_cast<char>(swapped(c));
    return out;
  }
  const auto write_eight = [&](size_t at) {
    const uint64_t bytes = swapped(EightBytes(&text[at]));
    std::memcpy(out + at, &bytes, sizeof bytes);
  };
  for (size_t at = 0; at + 8 < text.size(); at += 8) write_eight(at);
  write_eight(text.size() - 8);
  return out + text.size();
}

char32_t TakeValidCharacter(std::string_view& text) {
  const int32_t character = TakeCharacter(text);
  return character < 0 ? U'\uFFFD' : static_cast<char32_t>(character);
}

char* WriteCharacter(int32_t character, char* out) {
  return out + utf8proc_encode_char(character, reinterpret_cast<uint8_t*>(out));
}

// Writes the ASCII that a text starts with, and removes that from it.
char* WriteAsciiStart(std::string_view& text, char first_swapped, char* out) {
  const std::string_view start(text.begin(),
                               std::ranges::find_if(text, [](char c) { return (c & 0x80) != 0; }));
  text.remove_prefix(start.size());
  return WriteSwappingCase(start, first_swapped, out);
}

std::string Changed(std::string_view text, size_t most, char* (*write)(std::string_view, char*)) {
  std::string changed(most, '\0');
  changed.resize(write(text, changed.data()) - changed.data());
  return changed;
}

bool IsCased(char32_t c) {
  const auto code = static_cast<int32_t>(c);
  return utf8proc_islower(code) != 0 || utf8proc_isupper(code) != 0;
}

// A letter whose capital is several letters also folds to several.
char* WriteCapital(char32_t c, char* out) {
  std::array<int32_t, 4> folded{};
  const auto code = static_cast<int32_t>(c);
  const auto count =
      utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  if (count < 2 || utf8proc_category(code) == UTF8PROC_CATEGORY_LU)
    return WriteCharacter(utf8proc_toupper(code), out);
  for (int i = 0; i < count; ++i) out = WriteCharacter(utf8proc_toupper(folded[i]), out);
  return out;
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
  if (text.size() < 8) return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  uint64_t bits = EightBytes(&text[text.size() - 8]);
  for (size_t at = 0; at + 8 < text.size(); at += 8) bits |= EightBytes(&text[at]);
  return (bits & kHighBits) == 0;
}

int64_t CharacterCount(std::string_view text) {
  return IsAscii(text) ? std::ssize(text) : std::ranges::count_if(text, StartsCharacter);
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
  while (!text.empty()) characters += TakeValidCharacter(text);
  return characters;
}

std::string Encode(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) AppendCharacter(text, character);
  return text;
}

std::string MakeValid(std::string_view bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? std::string(bytes)
                                                            : Encode(Decode(bytes));
}

char* WriteUpperCase(std::string_view text, char* out) {
  if (IsAscii(text)) return WriteSwappingCase(text, 'a', out);
  for (out = WriteAsciiStart(text, 'a', out); !text.empty(); out = WriteAsciiStart(text, 'a', out))
    out = WriteCapital(TakeValidCharacter(text), out);
  return out;
}

char* WriteLowerCase(std::string_view text, char* out) {
  if (IsAscii(text)) return WriteSwappingCase(text, 'A', out);
  for (char32_t previous = 0;;) {
    const char* start = std::exchange(out, WriteAsciiStart(text, 'A', out));
    if (text.empty()) return out;
    if (out != start) previous = static_cast<uint8_t>(out[-1]);
    const char32_t c = TakeValidCharacter(text);
    if (c == U'İ') {
      out = WriteText("i\u0307", out);
    } else if (std::string_view rest = text; c == U'Σ' && IsCased(previous) &&
                                             (rest.empty() || !IsCased(TakeValidCharacter(rest)))) {
      out = WriteText("ς", out);
    } else {
      out = WriteCharacter(utf8proc_tolower(static_cast<int32_t>(c)), out);
    }
    previous = c;
  }
}

std::string UpperCase(std::string_view text) {
  return Changed(text, text.size() * kCaseGrowth, WriteUpperCase);
}

std::string LowerCase(std::string_view text) {
  return Changed(text, text.size() * kCaseGrowth, WriteLowerCase);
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

char* WriteHex(std::string_view bytes, bool capitals, char* out) {
  const uint8_t past_nine = (capitals ? 'A' : 'a') - '0' - 10;
  const auto write = [past_nine](const char* from, size_t count, char* to) {
    const auto digit = [&](uint8_t half) {
      return static_cast<char>('0' + half + (half > 9 ? past_nine : 0));
    };
    for (size_t i = 0; i < count; ++i) {
      to[2 * i] = digit(static_cast<uint8_t>(from[i]) >> 4);
      to[(2 * i) + 1] = digit(from[i] & 15);
    }
  };
  // A piece of one size, in an array of its own, is what the compiler turns into vector code.
  constexpr size_t kPiece = 16;
  if (bytes.size() < kPiece) write(bytes.data(), bytes.size(), out);
  for (size_t end = kPiece; bytes.size() >= kPiece && end < bytes.size() + kPiece; end += kPiece) {
    const size_t start = std::min(end, bytes.size()) - kPiece;
    std::array<char, 2 * kPiece> digits{};
    write(&bytes[start], kPiece, digits.data());
    std::memcpy(out + (2 * start), digits.data(), digits.size());
  }
  return out + (2 * bytes.size());
}

std::string Hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  WriteHex(bytes, true, text.data());
  return text;
}

char* WriteUnhexed(std::string_view text, char* out) {
  static constexpr auto kValues = [] {
    std::array<uint8_t, 256> values{};
    values.fill(16);
    for (uint8_t i = 0; i < 16; ++i) {
      values[static_cast<uint8_t>("0123456789abcdef"[i])] = i;
      values[static_cast<uint8_t>("0123456789ABCDEF"[i])] = i;
    }
    return values;
  }();
  unsigned seen = 0;
  const auto digit = [&](size_t at) {
    const unsigned value = kValues[static_cast<uint8_t>(text[at])];
    seen |= value;
    return value;
  };
  if (text.size() % 2 != 0) *out++ = static_cast<char>(digit(0));
  for (size_t at = text.size() % 2; at < text.size(); at += 2)
    *out++ = static_cast<char>((digit(at) << 4) | digit(at + 1));
  return seen < 16 ? out : nullptr;
}

std::optional<std::string> Unhex(std::string_view text) {
  std::string bytes((text.size() + 1) / 2, '\0');
  return WriteUnhexed(text, bytes.data()) != nullptr ? std::optional(bytes) : std::nullopt;
}

char* WriteBase64(std::string_view bytes, char* out) {
  return out + simdutf::binary_to_base64(bytes.data(), bytes.size(), out);
}

std::string Base64(std::string_view bytes) {
  return Changed(bytes, simdutf::base64_length_from_binary(bytes.size()), WriteBase64);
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
