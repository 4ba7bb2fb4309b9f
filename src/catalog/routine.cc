#include "catalog/routine.h"

#include <nlohmann/json.hpp>

namespace lakelet::catalog {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Routine::Parameter, name, type, default_value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Routine, parameters, returns, body)

std::string RoutineText(const Routine& routine) {
  return nlohmann::json(routine).dump();
}

Routine ParseRoutine(std::string_view text) {
  return nlohmann::json::parse(text).get<Routine>();
}

}  // namespace lakelet::catalog
