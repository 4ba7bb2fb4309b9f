#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spark/datum.h"
#include "spark/text_buffer.h"

// JSON as Spark reads it, which keeps the digits of numbers and may allow single quotes.
namespace lakelet::spark {

// Like a Datum it owns nothing: it points into the text that was read, and into a Context.
struct Json {
  enum Form : uint8_t { kNull, kTruth, kNumber, kText, kList, kObject };

  Form form = kNull;
  std::string_view text;  // of a scalar
  std::string_view key;   // of a member of an object
  std::span<Json> items;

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
std::optional<Json> ParseJson(std::string_view text, Context& memory,
                              const JsonSyntax& syntax = {});

void AppendJsonString(std::string_view text, TextBuffer& json);
std::string JsonString(std::string_view text);

// Without spaces. `number` gives the text of each number, or is null to leave them as they are.
using NumberSpelling = std::string (*)(const Json&);
void AppendJson(const Json& json, NumberSpelling number, TextBuffer& text);
std::string JsonText(const Json& json, NumberSpelling number);

// A step of a path such as $.a[0]['b c'][*].
struct PathStep {
  enum Form : uint8_t { kKey, kIndex, kEach };

  Form form;
  std::string key;
  size_t index = 0;
};

struct JsonPath {
  explicit JsonPath(std::string_view path);

  std::vector<PathStep> steps;
  bool is_valid = false;
  bool finds_several = false;  // it has [*]
};

// What steps other than [*] lead to, in a text of which nothing else is kept. Nothing if there is
// nothing there, or if any of the text is not JSON.
std::optional<Json> ParseJsonAt(std::string_view text, std::span<const PathStep> steps,
                                Context& memory, const JsonSyntax& syntax);

// Null if there is nothing there.
const Json* Follow(const Json& json, const PathStep& step);

}  // namespace lakelet::spark
