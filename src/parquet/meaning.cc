#include "parquet/meaning.h"

#include <fmt/format.h>

#include <algorithm>

namespace lakelet::parquet {

std::string MeantTypeName(const Field& field) {
  if (!field.IsNested()) {
    const bool has_meaning = field.type.is_utc || !DurationName(field).empty();
    return has_meaning ? ArrowTypeName(field) : StoredTypeName(field.type);
  }
  std::string parts;
  for (const Field& child : field.children) {
    if (!parts.empty()) parts += ", ";
    if (field.type.kind == Kind::kStruct) parts += child.name + ": ";
    parts += MeantTypeName(child);
  }
  return fmt::format("{}<{}>", StoredTypeName(field.type), parts);
}

std::string_view DurationName(const Field& field) {
  return field.arrow.name.starts_with("duration[") ? field.arrow.name : std::string_view();
}

void AddDurations(const Field& field, const std::string& path, Durations& durations) {
  if (!DurationName(field).empty()) durations.emplace(path, DurationName(field));
  for (const Field& child : field.children) {
    std::string step = '.' + child.name;
    if (field.type.kind == Kind::kList) step = "[]";
    if (field.type.kind == Kind::kMap) step = &child == field.children.data() ? ".key" : ".value";
    AddDurations(child, path + step, durations);
  }
}

bool UnitsDiffer(const Field& one, const Field& other) {
  Durations ones;
  Durations others;
  AddDurations(one, "", ones);
  AddDurations(other, "", others);
  return std::ranges::any_of(ones, [&](const auto& duration) {
    const auto same_place = others.find(duration.first);
    return same_place != others.end() && same_place->second != duration.second;
  });
}

}  // namespace lakelet::parquet
