#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace lakelet::render {

inline constexpr char32_t kNotUtf8 = 0xffff'ffff;

struct Character {
  char32_t code;  // or kNotUtf8, with a size of one
  size_t size;
};

Character FirstMultibyteCharacter(std::string_view text);

// The text must not be empty.
inline Character FirstCharacter(std::string_view text) {
  const auto byte = static_cast<uint8_t>(text[0]);
  return byte < 0x80 ? Character{byte, 1} : FirstMultibyteCharacter(text);
}

// The terminal cells that a printable line takes.
size_t DisplayWidth(std::string_view line);

// The line if it fits in `width` cells, or else as much as fits before an ellipsis. It is cut
// between whole characters, as a reader sees them.
std::string Shorten(std::string_view line, size_t width);

}  // namespace lakelet::render
