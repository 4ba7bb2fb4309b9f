#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "contract/odcs_parts.h"

namespace lakelet::contract {
namespace {

constexpr std::string_view kKeysWithoutRules =
    " id name description dimension method severity businessImpact customProperties tags "
    "authoritativeDefinitions scheduler schedule ";

struct KnownMetric {
  std::string_view names;  // that of 3.1 first, then those in use with 3.0
  Metric metric;
  std::string_view counts;
};

constexpr std::array<KnownMetric, 5> kMetrics{{
    {" rowCount ", Metric::kRows, "rows"},
    {" nullValues nullCount nullCheck ", Metric::kNulls, "nulls"},
    {" missingValues missingCount ", Metric::kMissing, "missing values"},
    {" invalidValues validValues invalidCount ", Metric::kInvalid, "invalid values"},
    {" duplicateValues duplicateCount ", Metric::kDuplicates, "duplicates"},
}};

struct Comparison {
  Threshold threshold;
  std::string words;
};

std::optional<Comparison> ReadComparison(YamlSource& source, const std::string& key,
                                         const YAML::Node& value) {
  const bool is_negated = key.starts_with("mustNot");
  if (key == "mustBeBetween" || key == "mustNotBeBetween") {
    const std::vector<YAML::Node> ends = source.Items(value, key);
    if (ends.size() != 2 || source.Number(ends[0], key) > source.Number(ends[1], key)) {
      source.Fail(value, fmt::format("`{}` must be two numbers, the smaller first", key));
    }
    return Comparison{
        {.low = source.Number(ends[0], key),
         .high = source.Number(ends[1], key),
         .accepts_outside = is_negated},
        fmt::format("{}{} to {}", is_negated ? "not " : "", ends[0].Scalar(), ends[1].Scalar())};
  }
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const double number = source.Number(value, key);
  const std::string& text = value.Scalar();
  if (key == "mustBe" || key == "mustNotBe") {
    return Comparison{{.low = number, .high = number, .accepts_outside = is_negated},
                      (is_negated ? "not " : "") + text};
  }
  if (key == "mustBeGreaterThan") return Comparison{{number, kEndless, true}, "more than " + text};
  if (key == "mustBeGreaterOrEqualTo") return Comparison{{number, kEndless}, "at least " + text};
  if (key == "mustBeLessThan") return Comparison{{-kEndless, number, true}, "fewer than " + text};
  if (key == "mustBeLessOrEqualTo") return Comparison{{-kEndless, number}, "at most " + text};
  return std::nullopt;
}

std::vector<std::string> ReadTexts(YamlSource& source, const YAML::Node& list,
                                   std::string_view key) {
  std::vector<std::string> texts;
  for (const YAML::Node& item : source.Items(list, key)) {
    if (!item.IsNull()) texts.push_back(source.Text(item, key));
  }
  return texts;
}

// Returns whether the metric takes such an argument.
bool ReadArgument(YamlSource& source, const std::string& key, const YAML::Node& value, Rule& rule) {
  if ((rule.metric == Metric::kInvalid && key == "validValues") ||
      (rule.metric == Metric::kMissing && key == "missingValues")) {
    rule.values = ReadTexts(source, value, key);
  } else if (rule.metric == Metric::kInvalid && key == "pattern") {
    rule.argument = source.Text(value, key);
  } else if (rule.metric == Metric::kDuplicates && key == "properties") {
    rule.columns = ReadTexts(source, value, key);
  } else {
    return false;
  }
  return true;
}

// The entry's keys, with its arguments among them: 3.0 has those beside the others.
std::vector<YamlSource::Entry> FlatEntries(YamlSource& source, const YAML::Node& entry) {
  std::vector<YamlSource::Entry> flat;
  for (const auto& [key, value] : source.Entries(entry, "quality")) {
    if (key != "arguments") flat.emplace_back(key, value);
    if (key != "arguments") continue;
    for (const auto& argument : source.Entries(value, key)) flat.push_back(argument);
  }
  return flat;
}

std::string FirstText(YamlSource& source, const YAML::Node& entry,
                      std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (entry[key] && !entry[key].IsNull()) return source.Text(entry[key], key);
  }
  return "";
}

// Reads the rest of an entry into `rule`, and returns its comparisons.
std::vector<Comparison> ReadDetails(YamlSource& source, const YAML::Node& entry, Rule& rule) {
  std::vector<Comparison> comparisons;
  for (const auto& [key, value] : FlatEntries(source, entry)) {
    if (IsAmong(key, kKeysWithoutRules) || IsAmong(key, " type metric rule unit ")) continue;
    if (auto comparison =
            key.starts_with("must") ? ReadComparison(source, key, value) : std::nullopt) {
      comparisons.push_back(*comparison);
    } else if (!ReadArgument(source, key, value, rule)) {
      rule.unsupported = fmt::format("Lakelet does not know `{}` in this rule", key);
    }
  }
  if (!rule.unsupported.empty()) return {};
  if (rule.metric == Metric::kMissing && !rule.values) rule.values = {""};
  if (rule.metric == Metric::kInvalid && !rule.values && rule.argument.empty()) {
    rule.unsupported = "it gives neither `validValues` nor `pattern`";
  }
  if (comparisons.empty() && rule.metric == Metric::kRows) {
    rule.unsupported = "it has no comparison, such as `mustBeGreaterThan`";
  }
  if (comparisons.empty()) comparisons.push_back({.words = "0"});
  return comparisons;
}

}  // namespace

void ReadQuality(YamlSource& source, const YAML::Node& entry, Property& property) {
  source.Entries(entry, "quality");
  const std::string type = FirstText(source, entry, {"type"});
  const std::string name = FirstText(source, entry, {"metric", "rule"});
  const auto* known = std::ranges::find_if(
      kMetrics, [&](const KnownMetric& metric) { return IsAmong(name, metric.names); });
  if (known == kMetrics.end() || (!type.empty() && type != "library")) {
    const std::string label = FirstText(source, entry, {"metric", "rule", "name", "id", "type"});
    Rule rule = UnknownRule(label.empty() ? "quality" : label);
    if (!type.empty() && type != "library") {
      rule.unsupported = fmt::format("Lakelet does not run rules of the type '{}'", type);
    }
    return property.rules.push_back(std::move(rule));
  }

  Rule rule{.name = name, .metric = known->metric};
  const std::vector<Comparison> comparisons = ReadDetails(source, entry, rule);
  const std::string unit = FirstText(source, entry, {"unit"});
  const bool is_percent = unit == "percent" && rule.metric != Metric::kRows;
  if (!unit.empty() && unit != "rows" && !is_percent) {
    rule.unsupported = fmt::format("Lakelet does not know the unit '{}' in this rule", unit);
  }
  if (!rule.unsupported.empty()) return property.rules.push_back(std::move(rule));
  for (const auto& [threshold, words] : comparisons) {
    rule.threshold = threshold;
    rule.threshold.is_percent = is_percent;
    rule.expected = fmt::format("{}{} {}", words, is_percent ? "%" : "", known->counts);
    property.rules.push_back(rule);
  }
}

}  // namespace lakelet::contract
