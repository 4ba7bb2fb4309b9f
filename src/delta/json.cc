#include "delta/json.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace lakelet::delta {
namespace {

std::string TextOf(simdjson::dom::element value) {
  return value.is_string() ? std::string(value.get_string().value()) : simdjson::minify(value);
}

}  // namespace

std::string JsonString(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return fmt::format("\"{}\"", text);
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorKind::kInvalidData, "The Delta log holds only UTF-8 text, which {:?} is not",
                text);
  }
}

std::string JsonList(const std::vector<std::string>& texts) {
  std::vector<std::string> elements(texts.size());
  std::ranges::transform(texts, elements.begin(), JsonString);
  return fmt::format("[{}]", fmt::join(elements, ","));
}

std::string JsonMap(const StringMap& texts) {
  JsonObject object;
  for (const auto& [key, text] : texts) object.Text(key, text);
  return object.Json();
}

std::optional<std::string> JsonText(std::string_view json, std::string_view pointer) {
  simdjson::dom::parser parser;
  simdjson::dom::element value;
  const auto error = parser.parse(json.data(), json.size()).at_pointer(pointer).get(value);
  if (error != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return TextOf(value);
}

StringMap JsonMembers(std::string_view json) {
  StringMap members;
  if (json.empty() || json == "{}") return members;  // as most are, and a parser is slow to make
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (parser.parse(json.data(), json.size()).get(object) != simdjson::SUCCESS) return members;
  for (const auto [key, value] : object) {
    if (!value.is_null()) members.emplace(key, TextOf(value));
  }
  return members;
}

std::vector<std::string> JsonElements(std::string_view json) {
  std::vector<std::string> elements;
  simdjson::dom::parser parser;
  simdjson::dom::array array;
  if (parser.parse(json.data(), json.size()).get(array) != simdjson::SUCCESS) return elements;
  for (const simdjson::dom::element value : array) elements.push_back(simdjson::minify(value));
  return elements;
}

JsonObject& JsonObject::Raw(std::string_view key, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  members_.append(JsonString(key)).append(":").append(json);
  return *this;
}

JsonObject& JsonObject::Text(std::string_view key, std::string_view text) {
  return Raw(key, JsonString(text));
}

JsonObject& JsonObject::Number(std::string_view key, std::optional<int64_t> number) {
  return number ? Raw(key, std::to_string(*number)) : *this;
}

}  // namespace lakelet::delta
