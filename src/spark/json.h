#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON as Spark reads it, which keeps the digits of numbers and may allow single quotes.
namespace lakelet::spark {

struct Json {
  enum Form : uint8_t { kNull, kTruth, kNumber, kText, kList, kObject };

  Form form = kNull;
  std::string text;  // of a scalar
  std::string key;   // of a member of an object
  std::vector<Json> items;

  bool IsInteger() const;
  const Json* Member(std::string_view name) const;  // the first
};

struct JsonSyntax {
  bool single_quotes = true;
  bool leading_zeros = false;
  bool non_numbers = false;    // NaN and Infinity
  bool control_codes = false;  // in strings, without an escape
};

// Reads the first value, whatever follows it.
std::optional<Json> ParseJson(std::string_view text, const JsonSyntax& syntax = {});

std::string JsonString(std::string_view text);

// Without spaces. `number` gives the text of each number.
std::string JsonText(const Json& json, std::string (*number)(const Json&));

// A step of a path such as $.a[0]['b c'][*].
struct PathStep {
  enum Form : uint8_t { kKey, kIndex, kEach };

  Form form;
  std::string key;
  size_t index = 0;
};
std::optional<std::vector<PathStep>> ParsePath(std::string_view path);

// Null if there is nothing there.
const Json* Follow(const Json& json, const PathStep& step);

}  // namespace lakelet::spark
