#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workbook/xml.h"

namespace lakelet::workbook {

// Appends the text of a shared or an inline string: plain, or runs in several fonts. Guides to
// pronunciation are left out.
void AppendString(Element string, std::string& out);

// Undoes the format's own escapes, such as `_x000D_`, from `start` on.
void Unescape(std::string& text, size_t start);

// The texts that cells refer to by number.
class SharedStrings {
 public:
  // `part` is empty in a workbook that has none.
  SharedStrings(const Package& package, const std::string& part);

  std::optional<std::string_view> Find(size_t index) const;

 private:
  std::string bytes_;
  std::vector<size_t> starts_{0};
};

}  // namespace lakelet::workbook
