#include "spark/json.h"

#include <algorithm>

#include "spark/calendar.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr int kMaxDepth = 1000;
constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t/";
constexpr std::string_view kEscapes = "\"\\bfnrt/";

class Reader {
 public:
  Reader(std::string_view text, const JsonSyntax& syntax) : rest_(text), syntax_(syntax) {}

  bool Value(Json& json, int depth) {
    if (depth >= kMaxDepth) return false;
    if (Take('[')) return Items(json, Json::kList, depth);
    if (Take('{')) return Items(json, Json::kObject, depth);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      json.form = Json::kText;
      return String(json.text);
    }
    json.text = rest_.substr(0, rest_.find_first_of(",]} \t\r\n"));
    rest_.remove_prefix(json.text.size());
    if (json.text == "null") return true;
    json.form = json.text == "true" || json.text == "false" ? Json::kTruth : Json::kNumber;
    return json.form == Json::kTruth || IsNumber(json.text);
  }

 private:
  bool Take(char c) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool Items(Json& json, Json::Form form, int depth) {
    json.form = form;
    const char end = form == Json::kList ? ']' : '}';
    if (Take(end)) return true;
    do {
      Json& item = json.items.emplace_back();
      if (form == Json::kObject && (!String(item.key) || !Take(':'))) return false;
      if (!Value(item, depth + 1)) return false;
    } while (Take(','));
    return Take(end);
  }

  bool IsNumber(std::string_view text) const {
    if (HasWord("NaN Infinity +Infinity -Infinity +INF -INF", text)) return syntax_.non_numbers;
    Cursor cursor{text};
    const auto digits = [&] {
      const size_t count =
          std::min(cursor.rest.find_first_not_of("0123456789"), cursor.rest.size());
      cursor.rest.remove_prefix(count);
      return count;
    };
    cursor.Take('-');
    const bool zero = cursor.rest.starts_with('0') && !syntax_.leading_zeros;
    if (const size_t count = digits(); count == 0 || (zero && count > 1)) return false;
    if (cursor.Take('.') && digits() == 0) return false;
    if (cursor.TakeWord("e")) {
      if (!cursor.Take('-')) cursor.Take('+');
      if (digits() == 0) return false;
    }
    return cursor.rest.empty();
  }

  std::optional<char32_t> CodeUnit() {
    if (rest_.size() < 5 || rest_[0] != 'u') return std::nullopt;
    char32_t unit = 0;
    for (const char c : rest_.substr(1, 4)) {
      if (DigitValue(c) < 0 || DigitValue(c) > 15) return std::nullopt;
      unit = (unit * 16) + DigitValue(c);
    }
    rest_.remove_prefix(5);
    return unit;
  }

  bool Escape(std::string& text) {
    if (std::optional<char32_t> unit = CodeUnit()) {
      if (*unit >= 0xD800 && *unit < 0xDC00 && rest_.starts_with("\\u")) {
        rest_.remove_prefix(1);
        unit = 0x10000 + ((*unit - 0xD800) << 10) + (CodeUnit().value_or(0) & 0x3FF);
      }
      AppendCharacter(text, *unit);
      return true;
    }
    if (rest_.empty()) return false;
    const size_t known = kEscapes.find(rest_[0]);
    if (known >= kEscapes.size() && (rest_[0] != '\'' || !syntax_.single_quotes)) return false;
    text += known < kEscapes.size() ? kEscaped[known] : '\'';
    rest_.remove_prefix(1);
    return true;
  }

  bool String(std::string& text) {
    const char quote = syntax_.single_quotes && Take('\'') ? '\'' : '"';
    if (quote == '"' && !Take('"')) return false;
    while (!rest_.empty()) {
      const char c = rest_[0];
      rest_.remove_prefix(1);
      if (c == quote) return true;
      if (c == '\\' ? !Escape(text) : (c & 0xE0) == 0 && !syntax_.control_codes) return false;
      if (c != '\\') text += c;
    }
    return false;
  }

  std::string_view rest_;
  JsonSyntax syntax_;
};

void Write(const Json& json, std::string (*number)(const Json&), std::string& text) {
  if (json.form < Json::kList) {
    text += json.form == Json::kText     ? JsonString(json.text)
            : json.form == Json::kNumber ? number(json)
                                         : json.text;
    return;
  }
  text += json.form == Json::kList ? '[' : '{';
  for (const Json& item : json.items) {
    if (&item != json.items.data()) text += ',';
    if (json.form == Json::kObject) (text += JsonString(item.key)) += ':';
    Write(item, number, text);
  }
  text += json.form == Json::kList ? ']' : '}';
}

}  // namespace

bool Json::IsInteger() const {
  return form == kNumber && text.find_first_not_of("-0123456789") == std::string::npos;
}

const Json* Json::Member(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Json::key);
  return form == kObject && found != items.end() ? &*found : nullptr;
}

std::optional<Json> ParseJson(std::string_view text, const JsonSyntax& syntax) {
  Json json;
  if (!Reader(text, syntax).Value(json, 0)) return std::nullopt;
  return json;
}

std::string JsonString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (const size_t known = kEscaped.find(c); known < kEscaped.size() && c != '/') {
      (quoted += '\\') += kEscapes[known];
    } else if ((c & 0xE0) == 0) {
      quoted += "\\u00" + Hex({&c, 1});
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string JsonText(const Json& json, std::string (*number)(const Json&)) {
  std::string text;
  Write(json, number, text);
  return text;
}

std::optional<std::vector<PathStep>> ParsePath(std::string_view path) {
  Cursor cursor{path};
  if (!cursor.Take('$')) return std::nullopt;
  std::vector<PathStep> steps;
  const auto take_key = [&](std::string_view ends) {
    steps.push_back(
        {PathStep::kKey, std::string(cursor.rest.substr(0, cursor.rest.find_first_of(ends)))});
    cursor.rest.remove_prefix(steps.back().key.size());
    return !steps.back().key.empty();
  };
  while (!cursor.rest.empty()) {
    bool valid = true;
    if (cursor.TakeWord("[*]")) {
      steps.push_back({PathStep::kEach});
    } else if (cursor.Take('.')) {
      valid = take_key(".[");
    } else if (cursor.TakeWord("['")) {
      valid = take_key("'") && cursor.TakeWord("']");
    } else if (cursor.TakeWord("[\"")) {
      valid = take_key("\"") && cursor.TakeWord("\"]");
    } else {
      const std::optional<int64_t> index = cursor.Take('[') ? cursor.Digits(1, 18) : std::nullopt;
      valid = index && cursor.Take(']');
      steps.push_back({PathStep::kIndex, "", static_cast<size_t>(index.value_or(0))});
    }
    if (!valid) return std::nullopt;
  }
  return steps;
}

const Json* Follow(const Json& json, const PathStep& step) {
  if (step.form == PathStep::kKey) return json.Member(step.key);
  return json.form == Json::kList && step.index < json.items.size() ? &json.items[step.index]
                                                                    : nullptr;
}

}  // namespace lakelet::spark
