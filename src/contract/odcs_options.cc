#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "contract/odcs_parts.h"
#include "contract/type_rules.h"

namespace lakelet::contract {
namespace {

using Translation = std::pair<std::string_view, std::string_view>;

constexpr std::array<Translation, 5> kTextFormats{{
    {"uuid", "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"},
    {"email", R"(^[^@\s]+@[^@\s.]+(\.[^@\s.]+)*$)"},
    {"uri", R"(^[A-Za-z][A-Za-z0-9+.-]*:\S*$)"},
    {"hostname", R"(^([A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?(\.|$))+$)"},
    {"ipv4", R"(^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$)"},
}};

// From the letters of Java's DateTimeFormatter to strptime's.
constexpr std::array<Translation, 28> kDateLetters{{
    {"yyyy", "%Y"},   {"YYYY", "%Y"}, {"uuuu", "%Y"}, {"yy", "%y"},   {"MMMM", "%B"}, {"MMM", "%b"},
    {"MM", "%m"},     {"M", "%m"},    {"dd", "%d"},   {"DD", "%d"},   {"d", "%d"},    {"HH", "%H"},
    {"H", "%H"},      {"hh", "%I"},   {"h", "%I"},    {"mm", "%M"},   {"ss", "%S"},   {"SSS", "%g"},
    {"SSSSSS", "%f"}, {"a", "%p"},    {"EEE", "%a"},  {"EEEE", "%A"}, {"Z", "%z"},    {"X", "%z"},
    {"XX", "%z"},     {"XXX", "%z"},  {"xxx", "%z"},  {"T", "T"},
}};

std::optional<std::string> ToStrptime(std::string_view java) {
  std::string format;
  bool is_quoted = false;
  while (!java.empty()) {
    const char first = java[0];
    size_t length = 1;
    if (java.starts_with("''")) {
      format += first;
      length = 2;
    } else if (first == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isalpha(static_cast<unsigned char>(first)) == 0) {
      format.append(first == '%' ? 2 : 1, first);
    } else {
      length = std::min(java.find_first_not_of(first), java.size());
      const auto* known =
          std::ranges::find(kDateLetters, java.substr(0, length), &Translation::first);
      if (known == kDateLetters.end()) return std::nullopt;
      format += known->second;
    }
    java.remove_prefix(length);
  }
  return format;
}

class OptionsReader {
 public:
  OptionsReader(YamlSource& source, const YAML::Node& options, std::string_view logical_type,
                Property& property)
      : source_(source), options_(options), logical_type_(logical_type), property_(property) {}

  void Read(const std::string& key, const YAML::Node& value) {
    if (IsAmong(key, " minimum maximum exclusiveMinimum exclusiveMaximum ")) {
      ReadBound(key, value);
    } else if (IsAmong(key, " minLength maxLength minItems maxItems ")) {
      Add(LengthRule(key, key.starts_with("min") ? Metric::kShorter : Metric::kLonger,
                     Count(value, key), key.ends_with("Items") ? "item" : "character"));
    } else if (key == "pattern") {
      const std::string pattern = source_.Text(value, key);
      Add({.name = key,
           .expected = "a match for " + pattern,
           .metric = Metric::kInvalid,
           .argument = pattern});
    } else if (key == "multipleOf") {
      if (source_.Number(value, key) <= 0) source_.Fail(value, "`multipleOf` must be above 0");
      Add({.name = key,
           .expected = "multiples of " + value.Scalar(),
           .metric = Metric::kNotMultiple,
           .argument = value.Scalar()});
    } else if (key == "uniqueItems") {
      if (!source_.Flag(value, key)) return;
      Add({.name = key, .expected = "no item twice in a list", .metric = Metric::kRepeatedItems});
    } else if (key == "format") {
      ReadFormat(source_.Text(value, key));
    } else if (key == "timezone" && logical_type_ != "time") {
      property_.types.push_back(TimeZoneRule(source_.Flag(value, key)));
    } else if (key == "required") {
      ReadRequiredFields(value);
    } else if (key != "defaultTimezone") {
      Add(UnknownRule(key));
    }
  }

 private:
  void Add(Rule rule) { property_.rules.push_back(std::move(rule)); }

  int64_t Count(const YAML::Node& value, std::string_view key) {
    const double count = source_.Number(value, key);
    if (count < 0 || count > 1e18 || count != std::floor(count)) {
      source_.Fail(value, fmt::format("`{}` must be a whole number, 0 or more", key));
    }
    return static_cast<int64_t>(count);
  }

  // In 3.1 an exclusive bound is a value. In 3.0 it is a flag on the bound beside it.
  void ReadBound(const std::string& key, const YAML::Node& value) {
    const bool is_minimum = key.ends_with("inimum");
    bool is_exclusive = key.starts_with("exclusive");
    if (bool flag = false; is_exclusive && YAML::convert<bool>::decode(value, flag)) {
      if (!flag || options_[is_minimum ? "minimum" : "maximum"]) return;
      source_.Fail(value, fmt::format("`{}: true` has no bound beside it", key));
    }
    const YAML::Node flag = options_[is_minimum ? "exclusiveMinimum" : "exclusiveMaximum"];
    if (!is_exclusive && flag) YAML::convert<bool>::decode(flag, is_exclusive);

    constexpr std::array kWords{"at most ", "at least ", "less than ", "more than "};
    const std::string bound = source_.Text(value, key);
    Rule rule{.name = key,
              .expected = kWords.at((is_exclusive ? 2 : 0) + (is_minimum ? 1 : 0)) + bound,
              .metric = is_minimum ? Metric::kBelow : Metric::kAbove,
              .argument = bound,
              .is_exclusive = is_exclusive};
    if (const YAML::Node zone = options_["defaultTimezone"];
        zone && !IsAmong(source_.Text(zone, "defaultTimezone"), " UTC Etc/UTC ")) {
      rule.unsupported = "Lakelet knows bounds only where `defaultTimezone` is UTC";
    }
    Add(std::move(rule));
  }

  void ReadFormat(const std::string& format) {
    const auto* pattern = std::ranges::find(kTextFormats, format, &Translation::first);
    if (IsAmong(logical_type_, " date timestamp time ")) {
      if (auto strptime = ToStrptime(format)) {
        property_.text_format = *strptime;
        return;
      }
    } else if (auto rule = NumberFormatRule(format)) {
      return property_.types.push_back(*rule);
    } else if (pattern != kTextFormats.end()) {
      return Add({.name = "format",
                  .expected = "the format " + format,
                  .metric = Metric::kInvalid,
                  .argument = std::string(pattern->second)});
    } else if (format == "password" || format == "binary") {
      return;  // any text is one
    }
    Add(UnknownRule("format", fmt::format("Lakelet does not know the format '{}'", format)));
  }

  void ReadRequiredFields(const YAML::Node& names) {
    for (const YAML::Node& node : source_.Items(names, "required")) {
      const std::string name = source_.Text(node, "required");
      if (!property_.fields) return Add(UnknownRule("required", "the object lists no properties"));
      const auto field = std::ranges::find(*property_.fields, name, &Property::name);
      if (field == property_.fields->end()) {
        source_.Fail(node, fmt::format("'{}' is required, but is not among the properties", name));
      }
      field->rules.push_back(RequiredRule("required"));
    }
  }

  YamlSource& source_;
  const YAML::Node& options_;
  std::string_view logical_type_;
  Property& property_;
};

}  // namespace

Rule LengthRule(std::string name, Metric metric, int64_t length, std::string_view unit) {
  return {.name = std::move(name),
          .expected = fmt::format("at {} {} {}{}", metric == Metric::kShorter ? "least" : "most",
                                  length, unit, length == 1 ? "" : "s"),
          .metric = metric,
          .argument = std::to_string(length)};
}

void ReadTypeOptions(YamlSource& source, const YAML::Node& options, std::string_view logical_type,
                     Property& property) {
  OptionsReader reader(source, options, logical_type, property);
  for (const auto& [key, value] : source.Entries(options, "logicalTypeOptions")) {
    reader.Read(key, value);
  }
}

}  // namespace lakelet::contract
