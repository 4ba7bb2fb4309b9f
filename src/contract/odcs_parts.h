#pragma once

#include <string>
#include <string_view>

#include "contract/contract.h"
#include "contract/yaml_source.h"

// The parts of a contract that have a file to themselves.
namespace lakelet::contract {

// Adds the rules of one entry under `quality`.
void ReadQuality(YamlSource& source, const YAML::Node& entry, Property& property);

// Adds the rules under `logicalTypeOptions`, once the property's fields have been read.
void ReadTypeOptions(YamlSource& source, const YAML::Node& options, std::string_view logical_type,
                     Property& property);

inline Rule RequiredRule(std::string name) {
  return {.name = std::move(name), .expected = "no nulls", .metric = Metric::kNulls};
}

inline Rule UnknownRule(std::string name, std::string reason = "Lakelet does not know this rule") {
  return {.name = std::move(name), .unsupported = std::move(reason)};
}

// A rule about the length of a text or a list, counted in `unit`.
Rule LengthRule(std::string name, Metric metric, int64_t length, std::string_view unit);

}  // namespace lakelet::contract
