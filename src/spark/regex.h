#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "spark/text.h"

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace lakelet::spark {

// A regular expression of Java's, run by PCRE2. For one thread.
class Regex {
 public:
  // Throws if it is not valid, or uses one of the few forms that PCRE2 reads in another way.
  explicit Regex(std::string_view pattern);

  bool IsIn(std::string_view text) const {
    text_ = text.empty() ? "" : text;
    return Find(0);
  }

  // Calls `visit` at each match in turn, for as long as it returns true.
  template <class Visit>
  void ForEachMatch(std::string_view text, const Visit& visit) const {
    text_ = text.empty() ? "" : text;
    for (size_t from = 0; from <= text.size() && Find(from);) {
      from = bounds_[1];
      if (bounds_[0] == from) from += std::max<size_t>(CharacterOffset(text.substr(from), 1), 1);
      if (!visit()) return;
    }
  }

  // Of the match that is being visited. Nothing if the group took no part in it.
  std::optional<std::string_view> Group(size_t index) const {
    const size_t start = bounds_[2 * index];
    if (start == SIZE_MAX) return std::nullopt;
    return std::string_view(text_.data() + start, bounds_[(2 * index) + 1] - start);
  }

  size_t GroupCount() const { return group_count_; }
  std::optional<size_t> GroupNamed(std::string_view name) const;

 private:
  bool Find(size_t from) const;

  std::string literal_;  // if that is all that it matches
  std::shared_ptr<pcre2_real_code_8> code_;
  std::shared_ptr<pcre2_real_match_data_8> match_;
  bool is_compiled_ = false;  // to machine code
  size_t group_count_ = 0;
  size_t* bounds_ = nullptr;  // of the groups, in `match_`
  mutable std::string_view text_;
};

}  // namespace lakelet::spark
