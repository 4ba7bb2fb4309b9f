#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lakelet::catalog {

// A function in the catalog. Types, defaults and the body are text in its entry's dialect.
struct Routine {
  struct Parameter {
    std::string name;
    std::string type;
    std::string default_value;  // empty if it has none
  };

  std::vector<Parameter> parameters;
  std::string returns;  // a type, TABLE with or without its columns, or empty to infer it
  std::string body;     // what follows RETURN
};

// To and from an entry's `definition`.
std::string RoutineText(const Routine& routine);
Routine ParseRoutine(std::string_view text);

}  // namespace lakelet::catalog
