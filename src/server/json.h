#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

// Reading JSON that a client sent. A member that is null counts as absent, and one of the wrong
// type throws ApiError. As in Protobuf's JSON, a number or a boolean may come as a string.
namespace lakelet::server {

using Json = nlohmann::json;

// Checks the limits on nesting and on the number of values first.
Json ParseJson(std::string_view text);

// Bytes that are not UTF-8 become U+FFFD.
std::string Dump(const Json& json);

// Null if it is absent.
const Json& Field(const Json& object, std::string_view name);

// Each is empty if it is absent.
const Json& Items(const Json& object, std::string_view name);
const Json& Members(const Json& object, std::string_view name);

std::string Text(const Json& object, std::string_view name, std::string_view otherwise = "");
std::string RequiredText(const Json& object, std::string_view name);
std::optional<int64_t> Number(const Json& object, std::string_view name);
bool Flag(const Json& object, std::string_view name, bool otherwise = false);

// One of the words in `choices`, which stand between spaces. The first is the default.
std::string Choice(const Json& object, std::string_view name, std::string_view choices);

// The members that `names` lists between spaces, or all but those.
Json Only(const Json& object, std::string_view names);
Json Without(Json object, std::string_view names);

// `base`, with the members of `more` in place of its own.
Json With(Json base, const Json& more);

// An object with one list. The service leaves out a list that is empty.
Json Listing(const std::string& name, Json items);

}  // namespace lakelet::server
