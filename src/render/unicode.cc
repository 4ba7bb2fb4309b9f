#include "render/unicode.h"

#include <utf8proc.h>

#include <algorithm>

namespace lakelet::render {
namespace {

// A letter with its accents, or the parts of one emoji.
struct Grapheme {
  size_t size = 0;
  size_t width = 0;
};

Grapheme FirstGrapheme(std::string_view text) {
  constexpr int32_t kShowAsEmoji = 0xfe0f;
  Grapheme grapheme;
  int32_t previous = 0;
  int32_t state = 0;
  while (grapheme.size < text.size()) {
    const Character next = FirstCharacter(text.substr(grapheme.size));
    const auto code = static_cast<int32_t>(next.code == kNotUtf8 ? U'\ufffd' : next.code);
    if (grapheme.size > 0 && utf8proc_grapheme_break_stateful(previous, code, &state)) break;
    const size_t width = code == kShowAsEmoji ? 2 : utf8proc_charwidth(code);
    grapheme.width = std::min<size_t>(grapheme.width + width, 2);
    grapheme.size += next.size;
    previous = code;
  }
  return grapheme;
}

}  // namespace

Character FirstMultibyteCharacter(std::string_view text) {
  int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  if (size < 0) return {.code = kNotUtf8, .size = 1};
  return {.code = static_cast<char32_t>(code), .size = static_cast<size_t>(size)};
}

size_t DisplayWidth(std::string_view line) {
  size_t width = 0;
  while (!line.empty()) {
    const Grapheme grapheme = FirstGrapheme(line);
    width += grapheme.width;
    line.remove_prefix(grapheme.size);
  }
  return width;
}

std::string Shorten(std::string_view line, size_t width) {
  size_t cut = 0;  // the last place that leaves room for the ellipsis
  for (size_t at = 0, used = 0; at < line.size();) {
    const Grapheme grapheme = FirstGrapheme(line.substr(at));
    at += grapheme.size;
    used += grapheme.width;
    if (used > width) return std::string(line.substr(0, cut)) + "…";
    if (used < width) cut = at;
  }
  return std::string(line);
}

}  // namespace lakelet::render
