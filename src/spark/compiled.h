#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "spark/text.h"

namespace lakelet::spark {

// Each thread remembers the patterns that it has met lately.
template <class Pattern>
[[gnu::noinline]] const std::pair<const std::string, Pattern>& Remembered(std::string_view text) {
  constexpr size_t kRemembered = 64;
  thread_local std::map<std::string, Pattern, std::less<>> patterns;
  if (const auto known = patterns.find(text); known != patterns.end()) return *known;
  if (patterns.size() == kRemembered) patterns.clear();
  return *patterns.try_emplace(std::string(text), text).first;
}

// What a pattern compiles to. It lasts until the thread asks for another of its kind.
template <class Pattern>
const Pattern& Compiled(std::string_view text) {
  thread_local const std::pair<const std::string, Pattern>* last = nullptr;
  if (last == nullptr || !SameText(last->first, text)) {
    last = nullptr;  // in case of a throw
    last = &Remembered<Pattern>(text);
  }
  return last->second;
}

// As Compiled within one batch, in whose rows a constant has one address.
template <class Pattern>
class BatchPattern {
 public:
  const Pattern& Of(std::string_view text) {
    if (pattern_ == nullptr || text.data() != text_.data() || text.size() != text_.size()) {
      pattern_ = &Compiled<Pattern>(text);
      text_ = text;
    }
    return *pattern_;
  }

 private:
  std::string_view text_;
  const Pattern* pattern_ = nullptr;
};

}  // namespace lakelet::spark
