#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/json.h"

// SCIM's filters and patches: RFC 7644, sections 3.4.2.2 and 3.5.2. Both throw ApiError.
namespace lakelet::server {

// Comparisons such as `emails.value eq "a@b"`, joined by `and` and `or`, without parentheses.
class ScimFilter {
 public:
  // An empty one matches everything.
  explicit ScimFilter(std::string_view text);

  bool Matches(const Json& resource) const;

 private:
  struct Comparison {
    std::vector<std::string> path;
    std::string operation;
    std::string value;  // in lower case
  };

  std::vector<std::vector<Comparison>> alternatives_;
};

void ApplyScimOperation(Json& resource, const Json& operation);

}  // namespace lakelet::server
