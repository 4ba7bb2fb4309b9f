#pragma once

#include <map>
#include <string>
#include <string_view>

#include "parquet/schema.h"

// What values mean where only the `ARROW:schema` key tells, as with the unit of a duration.
namespace lakelet::parquet {

// As `StoredTypeName`, but with Arrow's names for durations and time zones: "list<duration[s]>".
// A layout in memory, such as "large_string" or a dictionary, does not show.
std::string MeantTypeName(const Field& field);

// Such as "duration[ms]", or empty if the field is not a duration.
std::string_view DurationName(const Field& field);

// The `DurationName` of each duration at or under `field`, by a path that starts with `path`, such
// as "laps[].time". Paths do not depend on what a writer calls the parts of a list or a map.
using Durations = std::map<std::string, std::string>;
void AddDurations(const Field& field, const std::string& path, Durations& durations);

// Whether the two have durations in the same place, but in different units.
bool UnitsDiffer(const Field& one, const Field& other);

}  // namespace lakelet::parquet
