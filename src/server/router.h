#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/api_error.h"
#include "server/http.h"
#include "server/json.h"

namespace lakelet::server {

// A request that has found its route.
class Call {
 public:
  Call(HttpRequest& http, std::vector<std::string> captured)
      : http_(http), captured_(std::move(captured)) {}

  HttpRequest& Http() const { return http_; }

  // What the route's `{}` or `*` at this position matched.
  const std::string& Part(size_t index = 0) const { return captured_.at(index); }

  // Each is an object. The arguments are the body's members and the query's.
  const Json& Body();
  Json Query() const;
  const Json& Arguments();

  // Every value of a query parameter that can be repeated.
  Json Repeated(std::string_view name) const;

  // The server's address, as the client knows it.
  std::string BaseUrl() const { return "http://" + http_.Header("Host"); }

 private:
  HttpRequest& http_;
  std::vector<std::string> captured_;
  std::optional<Json> body_;
  std::optional<Json> arguments_;
};

// What a handler returns: JSON, or a response of its own making.
struct Reply {
  Reply() : Reply(Json::object()) {}
  Reply(const Json& json) : http{.body = Dump(json)} {}
  Reply(HttpResponse response) : http(std::move(response)) {}

  HttpResponse http;
};

// A file's bytes, which no browser will take for a page.
HttpResponse Download(std::shared_ptr<storage::InputFile> file);

class Router {
 public:
  using Handler = std::function<Reply(Call&)>;

  struct Route {
    std::string method;
    std::vector<std::string> segments;
    Handler handler;
    bool needs_token = true;
  };

  // A pattern such as "GET /sql/warehouses/{}" stands for that path under /api/2.0, 2.1 and 2.2.
  // `{}` matches one segment, and a final `*` all the rest, which it gives with a leading slash.
  // The route that was added first wins.
  void Add(std::string_view pattern, Handler handler);

  // For a call that answers `{}`.
  void AddAction(std::string_view pattern, std::function<void(Call&)> action);

  // This pattern is a whole path, and its handler answers callers without a token too.
  void AddOpen(std::string_view pattern, Handler handler);

  // Null if there is none.
  const Route* Find(const HttpRequest& request, std::vector<std::string>& captured) const;

 private:
  std::vector<Route> routes_;
};

// One page of a list, as a request's `page_token` and its size ask. `keys` are in ascending order,
// and a token holds the last one, so a client can delete items while it goes through them.
Json Page(Call& call, const std::string& name, const std::vector<std::string>& keys,
          const std::function<Json(size_t)>& item);

}  // namespace lakelet::server
