#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace lakelet::spark {

// A regular expression of Java's, run by PCRE2. For one thread.
class Regex {
 public:
  // Throws if it is not valid, or uses one of the few forms that PCRE2 reads in another way.
  explicit Regex(std::string_view pattern);

  // Calls `visit` at each match in turn, for as long as it returns true.
  void ForEachMatch(std::string_view text, const std::function<bool()>& visit) const;

  // Of the match that is being visited. Nothing if the group took no part in it.
  std::optional<std::string_view> Group(size_t index) const;

  size_t GroupCount() const;
  std::optional<size_t> GroupNamed(std::string_view name) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
  std::shared_ptr<pcre2_real_match_data_8> match_;
  mutable std::string_view text_;
};

}  // namespace lakelet::spark
