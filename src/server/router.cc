#include "server/router.h"

#include <algorithm>
#include <span>

#include "server/limits.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

bool Matches(const std::vector<std::string>& pattern, std::span<const std::string> segments,
             std::vector<std::string>& captured) {
  captured.clear();
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == "*") {
      std::string& rest = captured.emplace_back();
      for (const std::string& segment : segments.subspan(i)) rest += "/" + segment;
      return true;
    }
    if (i == segments.size()) return false;
    if (pattern[i] == segments[i] && pattern[i] != "{}") continue;
    if (pattern[i] != "{}") return false;
    captured.push_back(segments[i]);
  }
  return pattern.size() == segments.size();
}

}  // namespace

const Json& Call::Body() {
  if (!body_) {
    std::string text;
    http_.ReadBody(limits::kJsonBytes, [&](std::string_view piece) { text += piece; });
    Json body = Trim(text).empty() ? Json::object() : ParseJson(text);
    if (!body.is_object()) throw ApiError(400, "MALFORMED_REQUEST", "The body must be an object");
    std::erase_if(body.get_ref<Json::object_t&>(),
                  [](const auto& member) { return member.second.is_null(); });
    body_ = std::move(body);
  }
  return *body_;
}

Json Call::Query() const {
  Json query = Json::object();
  for (const auto& [name, value] : http_.query) query[name] = value;
  return query;
}

const Json& Call::Arguments() {
  if (http_.query.empty()) return Body();
  if (!arguments_) arguments_ = With(Query(), Body());
  return *arguments_;
}

Json Call::Repeated(std::string_view name) const {
  Json values = Json::array();
  for (const auto& [key, value] : http_.query) {
    if (key == name) values.push_back(value);
  }
  return values;
}

HttpResponse Download(std::shared_ptr<storage::InputFile> file) {
  const storage::FileVersion version = file->Version();
  return {.type = "application/octet-stream",
          .headers = {{"Last-Modified", HttpTime(version.modified_ns / 1'000'000)},
                      {"X-Content-Type-Options", "nosniff"}},
          .part = {.file = std::move(file), .size = version.size}};
}

void Router::Add(std::string_view pattern, Handler handler) {
  const size_t space = pattern.find(' ');
  routes_.push_back({std::string(pattern.substr(0, space)), Split(pattern.substr(space + 2), '/'),
                     std::move(handler)});
}

void Router::AddAction(std::string_view pattern, std::function<void(Call&)> action) {
  Add(pattern, [action = std::move(action)](Call& call) {
    action(call);
    return Reply();
  });
}

void Router::AddOpen(std::string_view pattern, Handler handler) {
  Add(pattern, std::move(handler));
  routes_.back().needs_token = false;
}

const Router::Route* Router::Find(const HttpRequest& request,
                                  std::vector<std::string>& captured) const {
  std::span<const std::string> segments = request.segments;
  const bool in_api =
      segments.size() > 2 && segments[0] == "api" && IsOneOf(segments[1], "2.0 2.1 2.2");
  if (in_api) segments = segments.subspan(2);
  const auto found = std::ranges::find_if(routes_, [&](const Route& route) {
    return route.needs_token == in_api && route.method == request.method &&
           Matches(route.segments, segments, captured);
  });
  return found == routes_.end() ? nullptr : &*found;
}

Json Page(Call& call, const std::string& name, const std::vector<std::string>& keys,
          const std::function<Json(size_t)>& item) {
  constexpr std::string_view kMark = "after:";
  const Json& arguments = call.Arguments();
  int64_t size = 0;
  for (const char* field : {"max_results", "page_size", "limit"}) {
    size = Number(arguments, field).value_or(size);
    if (size < 0) throw Invalid("The field {} cannot be negative", field);
  }
  size_t next = 0;
  if (const std::string token = Text(arguments, "page_token"); !token.empty()) {
    const std::string last = FromBase64(token, "page_token");
    if (!last.starts_with(kMark)) throw Invalid("The page_token is not one that a page gave");
    next = std::ranges::upper_bound(keys, last.substr(kMark.size())) - keys.begin();
  }
  Json items = Json::array();
  while (next < keys.size() && (size == 0 || std::ssize(items) < size))
    items.push_back(item(next++));
  Json page = Listing(name, std::move(items));
  if (next < keys.size()) page["next_page_token"] = ToBase64(std::string(kMark) + keys[next - 1]);
  return page;
}

}  // namespace lakelet::server
