#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "delta/text.h"

namespace lakelet::delta {

// Finds the first of many columns with a name, in any case, without a search for each.
class NameIndex {
 public:
  template <class Columns, class NameOf>
  NameIndex(const Columns& columns, const NameOf& name_of) {
    size_t position = 0;
    for (const auto& each : columns)
      positions_.emplace(Lower(std::invoke(name_of, each)), position++);
  }

  std::optional<size_t> Find(std::string_view name) const {
    const auto found = positions_.find(Lower(name));
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace lakelet::delta
