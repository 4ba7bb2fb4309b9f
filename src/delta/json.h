#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The small pieces of JSON that the log embeds in strings, without a JSON library in every file.
namespace lakelet::delta {

using StringMap = std::map<std::string, std::string, std::less<>>;

// Throws unless `text` is UTF-8.
std::string JsonString(std::string_view text);
std::string JsonList(const std::vector<std::string>& texts);
std::string JsonMap(const StringMap& texts);

// The value at a JSON pointer such as "/a/0": a string's contents, or else its JSON. Nothing if it
// is absent or null, or if `json` is not JSON.
std::optional<std::string> JsonText(std::string_view json, std::string_view pointer = "");

// The members of an object, each as JsonText gives it. Empty for any other value.
StringMap JsonMembers(std::string_view json);

// The JSON of each element of an array. Empty for any other value.
std::vector<std::string> JsonElements(std::string_view json);

// Builds one JSON object. Absent optional values are left out.
class JsonObject {
 public:
  JsonObject& Raw(std::string_view key, std::string_view json);
  JsonObject& Text(std::string_view key, std::string_view text);
  JsonObject& Number(std::string_view key, std::optional<int64_t> number);
  JsonObject& Flag(std::string_view key, bool flag) { return Raw(key, flag ? "true" : "false"); }

  bool Empty() const { return members_.empty(); }
  std::string Json() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

}  // namespace lakelet::delta
