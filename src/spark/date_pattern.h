#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spark/datum.h"
#include "spark/time_layout.h"

namespace lakelet::spark {

// A pattern of Java's, such as yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX, as far as Spark allows them.
class DatePattern {
 public:
  // Throws if it is not valid.
  explicit DatePattern(std::string_view pattern);

  Datum Format(int64_t instant, const Zone& zone, Context& memory) const;

  // A zone in the text counts only if there is a `zone` for text that has none. NULL if the text
  // does not match.
  Datum Parse(std::string_view text, const Zone* zone, const ZoneRules& rules) const;

  // A run of one letter, a bracket, or literal text if `letter` is 0.
  struct Part {
    char letter = 0;
    size_t count = 0;
    std::string literal;
    size_t later_digits = 0;       // that the numbers of a fixed width right after it need
    bool before_fraction = false;  // which follows those
  };

  // As a part of the letter X, x, Z or O has it. It writes no more than kPartBytes.
  static constexpr size_t kPartBytes = 32;
  static char* WriteOffset(const Part& part, int64_t offset, char* out);

 private:
  Datum ReadParts(std::string_view text, const Zone* zone, const ZoneRules& rules) const;

  std::string pattern_;
  std::vector<Part> parts_;
  TimeLayout layout_;
  size_t most_bytes_ = 0;  // of a formatted time, without the names of its zone
  size_t zone_names_ = 0;
  char unreadable_ = 0;  // the first letter that is only for formatting
};

}  // namespace lakelet::spark
