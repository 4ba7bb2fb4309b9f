#include "server/services/scim_paths.h"

#include <algorithm>
#include <iomanip>
#include <span>
#include <sstream>

#include "server/api_error.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// Attributes match in any case.
std::string KeyIn(const Json& object, const std::string& name) {
  for (const auto& member : object.items()) {
    if (Lower(member.key()) == Lower(name)) return member.key();
  }
  return name;
}

void Collect(const Json& value, std::span<const std::string> path, std::vector<std::string>& out) {
  if (value.is_array()) {
    for (const Json& item : value) Collect(item, path, out);
  } else if (value.is_object()) {
    Collect(Field(value, KeyIn(value, path.empty() ? "value" : path[0])),
            path.subspan(path.empty() ? 0 : 1), out);
  } else if (path.empty() && !value.is_null()) {
    out.push_back(Lower(value.is_string() ? value.get<std::string>() : value.dump()));
  }
}

bool Holds(const std::string& operation, const std::string& actual, const std::string& given) {
  if (operation == "sw") return actual.starts_with(given);
  if (operation == "ew") return actual.ends_with(given);
  if (operation == "co" || operation == "pr") return actual.find(given) != std::string::npos;
  return actual == given;
}

bool SameItem(const Json& left, const Json& right) {
  return left.contains("value") ? Field(left, "value") == Field(right, "value") : left == right;
}

void Change(Json& parent, const std::string& name, const std::string& verb, const Json& value) {
  const std::string key = KeyIn(parent, name);
  Json& target = parent[key];
  if (!target.is_array() || verb == "replace" || value.is_null()) {
    verb == "remove" ? static_cast<void>(parent.erase(key)) : static_cast<void>(target = value);
    return;
  }
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    std::erase_if(target.get_ref<Json::array_t&>(),
                  [&](const Json& old) { return SameItem(old, item); });
    if (verb == "add") target.push_back(item);
  }
}

// For a path such as members[value eq "1"], perhaps with .display after it.
void ChangeChosen(Json& resource, const std::string& path, const std::string& verb,
                  const Json& value) {
  const size_t open = path.find('[');
  const size_t close = path.rfind(']');
  if (close == std::string::npos || close < open) throw Invalid("The path {} lacks a ]", path);
  const ScimFilter filter(path.substr(open + 1, close - open - 1));
  const std::string name = KeyIn(resource, path.substr(0, open));
  Json items = Json::array();
  for (Json item : Items(resource, name)) {
    if (filter.Matches(item) && close + 2 < path.size()) {
      Change(item, path.substr(close + 2), verb, value);
    } else if (filter.Matches(item)) {
      if (verb == "remove") continue;
      item = value;
    }
    items.push_back(std::move(item));
  }
  resource[name] = std::move(items);
}

}  // namespace

ScimFilter::ScimFilter(std::string_view text) : alternatives_(1) {
  if (Trim(text).empty()) return;
  std::istringstream words{std::string(text)};
  std::string joint;
  do {
    std::string attribute;
    Comparison comparison;
    words >> attribute >> comparison.operation;
    comparison.operation = Lower(comparison.operation);
    if (comparison.operation != "pr")
      words >> std::quoted(comparison.value, (words >> std::ws).peek() == '\'' ? '\'' : '"');
    if (words.fail() || !IsOneOf(comparison.operation, "eq ne co sw ew pr") ||
        attribute.find_first_of("([") != std::string::npos ||
        (!joint.empty() && !IsOneOf(Lower(joint), "and or"))) {
      throw Invalid(
          "The filter '{}' is not supported. Compare with eq, ne, co, sw, ew or pr, and join with "
          "and or or",
          text);
    }
    comparison.path = Split(attribute, '.');
    comparison.value = Lower(comparison.value);
    if (Lower(joint) == "or") alternatives_.emplace_back();
    alternatives_.back().push_back(std::move(comparison));
  } while (words >> joint);
}

bool ScimFilter::Matches(const Json& resource) const {
  const auto holds = [&](const Comparison& comparison) {
    std::vector<std::string> values;
    Collect(resource, comparison.path, values);
    const bool any = std::ranges::any_of(values, [&](const std::string& actual) {
      return Holds(comparison.operation, actual, comparison.value);
    });
    return any != (comparison.operation == "ne");
  };
  return std::ranges::any_of(alternatives_,
                             [&](const auto& all) { return std::ranges::all_of(all, holds); });
}

void ApplyScimOperation(Json& resource, const Json& operation) {
  const std::string verb = Lower(RequiredText(operation, "op"));
  if (!IsOneOf(verb, "add remove replace")) throw Invalid("The op must be add, remove or replace");
  const std::string path = Text(operation, "path");
  const Json& value = Field(operation, "value");
  if (path.empty()) {
    if (!value.is_object()) throw Invalid("An operation needs a path, or an object as its value");
    for (const auto& member : value.items()) Change(resource, member.key(), verb, member.value());
  } else if (path.find('[') != std::string::npos) {
    ChangeChosen(resource, path, verb, value);
  } else if (const size_t dot = path.find('.'); dot != std::string::npos) {
    Change(resource[KeyIn(resource, path.substr(0, dot))], path.substr(dot + 1), verb, value);
  } else {
    Change(resource, path, verb, value);
  }
}

}  // namespace lakelet::server
