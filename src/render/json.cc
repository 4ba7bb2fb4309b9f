#include "render/json.h"

#include <algorithm>

#include "render/text_column.h"

namespace lakelet::render {
namespace {

// Writes at most this much more than it is given.
constexpr size_t kMostAdded = 8;

char* WriteScalar(std::string_view text, char* out) {
  const bool negative = text.starts_with('-');
  const std::string_view size = text.substr(negative ? 1 : 0);
  if (size.starts_with('.')) {
    out = std::ranges::copy(std::string_view(negative ? "-0" : "0"), out).out;
    text = size;
  } else if (size.starts_with('i') || size.starts_with('I')) {
    text = negative ? R"("-Infinity")" : R"("Infinity")";
  } else if ((size.starts_with('n') || size.starts_with('N')) && size != "null") {
    text = R"("NaN")";
  }
  return std::ranges::copy(text, out).out;
}

// The size of the string that starts `text`, with its quotes.
size_t StringSize(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

void AddJsonScalars(const TextColumn& plain, TextColumn& out) {
  out.AddEachOf(plain, kMostAdded, "null", [&plain, values = plain.View()](size_t row, char* end) {
    const char* const text = values.bytes + values.starts[row];
    const char first = text[text[0] == '-' ? 1 : 0];
    return first >= '0' && first <= '9' ? values.CopyPadded(row, end)
                                        : WriteScalar(plain[row], end);
  });
}

std::string StrictJson(std::string_view document) {
  constexpr std::string_view kNotInScalars = " \t\r\n[]{},:\"";
  std::string out;
  while (!document.empty()) {
    const char first = document[0];
    size_t size = 1;
    if (first == '"') {
      size = StringSize(document);
      out += document.substr(0, size);
    } else if (kNotInScalars.find(first) == std::string_view::npos) {
      size = std::min(document.find_first_of(kNotInScalars), document.size());
      const size_t start = out.size();
      out.resize(start + size + kMostAdded);
      out.resize(WriteScalar(document.substr(0, size), &out[start]) - out.data());
    } else if (first > ' ') {
      if ((first == ']' || first == '}') && out.ends_with(',')) out.pop_back();
      out += first;
    }
    document.remove_prefix(size);
  }
  return out;
}

}  // namespace lakelet::render
