#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace lakelet::server {

// The tokens and secret values that must not reach history or a task's output. Callable from any
// thread.
class Masks {
 public:
  // A value that is too short to tell from ordinary text is passed over.
  void Add(std::string_view value, size_t shortest = 6);

  // With [REDACTED] in the place of each.
  std::string Apply(std::string text) const;

  // How many bytes at the end of `text` are the first lines of a value that has more.
  size_t UnfinishedBytes(std::string_view text) const;

 private:
  // So that a value that holds another is masked whole.
  struct LongestFirst {
    bool operator()(const std::string& left, const std::string& right) const {
      return left.size() != right.size() ? left.size() > right.size() : left < right;
    }
  };

  mutable std::mutex mutex_;
  std::set<std::string, LongestFirst> values_;
};

}  // namespace lakelet::server
