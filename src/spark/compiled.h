#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace lakelet::spark {

// What a pattern compiles to. Each thread remembers those that it has met lately.
template <class Pattern>
std::shared_ptr<const Pattern> Compiled(std::string_view text) {
  constexpr size_t kRemembered = 64;
  thread_local std::map<std::string, std::shared_ptr<const Pattern>, std::less<>> patterns;
  if (const auto known = patterns.find(text); known != patterns.end()) return known->second;
  if (patterns.size() == kRemembered) patterns.clear();
  return patterns.emplace(text, std::make_shared<const Pattern>(text)).first->second;
}

}  // namespace lakelet::spark
