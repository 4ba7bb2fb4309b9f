#pragma once

#include <string>
#include <vector>

#include "csv/fields.h"

namespace lakelet::csv {

// Texts as the fields of one column. The padding is digits, so that reading it shows.
class ColumnOf {
 public:
  explicit ColumnOf(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      bytes_ += text + ',';
      marks_.push_back(bytes_.size() - 1);
    }
    bytes_.append(kPadding, '7');
  }

  Fields View() const {
    return {.text = bytes_.data(), .marks = marks_.data(), .stride = 1, .count = marks_.size() - 1};
  }
  Fields MaybeQuoted() const {
    Fields fields = View();
    fields.may_have_quotes = true;
    return fields;
  }

 private:
  std::string bytes_ = std::string(kPadding, '7');
  std::vector<uint32_t> marks_ = {kPadding - 1};
};

}  // namespace lakelet::csv
