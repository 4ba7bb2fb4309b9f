#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workbook/package.h"

namespace lakelet::workbook {

// Gathers the text of one value from the elements inside it: a plain value, or runs in several
// fonts. Guides to pronunciation are left out.
class ValueText {
 public:
  explicit ValueText(const Package& package) : package_(package) {}

  void Start(std::string_view name);
  void End(std::string_view name);
  void Add(std::string_view piece);

  void Clear() { text_.clear(); }
  std::string_view Raw() const { return text_; }
  // With the format's own escapes, such as `_x000D_`, undone.
  std::string_view Unescaped();

 private:
  const Package& package_;
  std::string text_;
  bool in_text_ = false;
  bool in_guide_ = false;
};

// The texts that cells refer to by number.
class SharedStrings {
 public:
  // `part` is empty in a workbook that has none.
  SharedStrings(const Package& package, const std::string& part);

  std::optional<std::string_view> Find(size_t index) const;

 private:
  class Reader;

  std::string bytes_;
  std::vector<size_t> starts_{0};
};

}  // namespace lakelet::workbook
