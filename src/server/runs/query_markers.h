#pragma once

#include <string>
#include <string_view>

#include "server/json.h"

namespace lakelet::server {

// Older queries write a parameter as {{ name }}. Each that `parameters` has becomes `:name`, so its
// value is never SQL. One inside a string, as in '%{{ name }}%', is joined to the rest of it.
std::string WithMarkers(std::string_view script, const Json& parameters);

}  // namespace lakelet::server
