#pragma once

#include <string>
#include <string_view>

namespace lakelet::server {

// Where a request refers to a catalog, a schema or a table, the name may be in backticks, as in
// SQL.
inline std::string Unquoted(std::string_view name) {
  if (name.size() < 3 || name.front() != '`' || name.back() != '`') return std::string(name);
  std::string plain;
  for (size_t i = 1; i + 1 < name.size(); ++i) {
    plain += name[i];
    if (name[i] == '`' && name[i + 1] == '`') ++i;
  }
  return plain;
}

}  // namespace lakelet::server
