#pragma once

#include <memory>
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
  bool sorts_keys = false;     // and none may come twice
};

// Reads the first value, whatever follows it.
std::optional<Json> ParseJson(std::string_view text, Context& memory,
                              const JsonSyntax& syntax = {});

// Reads the texts of a column, as ParseJson does. Most have the keys of the one before, in the same
// order, and then only their values are read. The texts and the memory must outlast it.
class JsonSeries {
 public:
  JsonSeries(Context& memory, const JsonSyntax& syntax);
  JsonSeries(const JsonSeries&) = delete;
  JsonSeries& operator=(const JsonSeries&) = delete;
  ~JsonSeries();

  // Null if it is not JSON. The tree lasts until the next call, and its texts as long as the
  // memory.
  const Json* Read(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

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

// Null if there is nothing there.
const Json* Follow(const Json& json, const PathStep& step);

}  // namespace lakelet::spark
