#include "server/json.h"

#include "delta/text.h"
#include "server/api_error.h"
#include "server/limits.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// A parsed value takes many times the bytes of its text, and is copied and printed by recursion.
void CheckLimits(std::string_view text) {
  int64_t depth = 0;
  size_t values = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && std::cmp_greater(++depth, limits::kJsonDepth))
      throw Invalid("JSON can nest at most {} levels deep", limits::kJsonDepth);
    if ((c == ',' || c == '[' || c == '{') && ++values > limits::kJsonValues)
      throw Invalid("JSON can hold at most {} values", limits::kJsonValues);
  }
}

const Json& OfType(const Json& object, std::string_view name, const Json& empty) {
  const Json& value = Field(object, name);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass a static
  if (value.is_null()) return empty;
  if (value.type() != empty.type())
    throw Invalid("The field {} must be an {}", name, empty.type_name());
  return value;
}

}  // namespace

Json ParseJson(std::string_view text) {
  CheckLimits(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    // The library's message quotes the text, which can be a secret.
    throw ApiError(400, "MALFORMED_REQUEST", "The JSON is not valid, at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    throw ApiError(400, "MALFORMED_REQUEST", "The JSON has a number too large for a double");
  }
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& Field(const Json& object, std::string_view name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found == object.end() ? kNull : *found;
}

const Json& Items(const Json& object, std::string_view name) {
  static const Json kEmpty = Json::array();
  return OfType(object, name, kEmpty);
}

const Json& Members(const Json& object, std::string_view name) {
  static const Json kEmpty = Json::object();
  return OfType(object, name, kEmpty);
}

std::string Text(const Json& object, std::string_view name, std::string_view otherwise) {
  const Json& value = Field(object, name);
  if (value.is_null()) return std::string(otherwise);
  if (value.is_structured()) throw Invalid("The field {} must be a string", name);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string RequiredText(const Json& object, std::string_view name) {
  std::string text = Text(object, name);
  if (text.empty()) throw Invalid("The field {} is required", name);
  return text;
}

std::optional<int64_t> Number(const Json& object, std::string_view name) {
  if (Field(object, name).is_null()) return std::nullopt;
  if (const std::optional<int64_t> number = delta::ParseInteger(Text(object, name))) return number;
  throw Invalid("The field {} must be a whole number", name);
}

bool Flag(const Json& object, std::string_view name, bool otherwise) {
  const std::string text = Lower(Text(object, name));
  if (text.empty()) return otherwise;
  if (!IsOneOf(text, "true false 1 0")) throw Invalid("The field {} must be true or false", name);
  return text == "true" || text == "1";
}

std::string Choice(const Json& object, std::string_view name, std::string_view choices) {
  std::string text = Text(object, name, choices.substr(0, choices.find(' ')));
  if (!IsOneOf(text, choices)) throw Invalid("The field {} must be one of: {}", name, choices);
  return text;
}

Json Only(const Json& object, std::string_view names) {
  Json some = Json::object();
  for (const std::string& name : Split(names, ' ')) {
    if (const Json& value = Field(object, name); !value.is_null()) some[name] = value;
  }
  return some;
}

Json Without(Json object, std::string_view names) {
  for (const std::string& name : Split(names, ' ')) object.erase(name);
  return object;
}

Json With(Json base, const Json& more) {
  if (base.is_null()) base = Json::object();
  if (!more.is_null()) base.update(more);
  return base;
}

Json Listing(const std::string& name, Json items) {
  Json listing = Json::object();
  if (!items.empty()) listing[name] = std::move(items);
  return listing;
}

}  // namespace lakelet::server
