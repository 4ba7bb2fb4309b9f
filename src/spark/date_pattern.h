#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spark/datum.h"

namespace lakelet::spark {

// A pattern of Java's, such as yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX, as far as Spark allows them.
class DatePattern {
 public:
  // Throws if it is not valid.
  explicit DatePattern(std::string_view pattern);

  std::string Format(int64_t instant, const Zone& zone) const;

  // A zone in the text counts only if there is a `zone` for text that has none.
  std::optional<int64_t> Parse(std::string_view text, const Zone* zone,
                               const ZoneRules& rules) const;

  // A run of one letter, a bracket, or literal text if `letter` is 0.
  struct Part {
    char letter = 0;
    size_t count = 0;
    std::string literal;
  };

 private:
  std::string pattern_;
  std::vector<Part> parts_;
};

}  // namespace lakelet::spark
