#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/storage.h"

// HTTP, without the library's header, which is slow to compile.
namespace lakelet::server {

using Pairs = std::vector<std::pair<std::string, std::string>>;

class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  // Empty if there is none.
  virtual std::string Header(const std::string& name) const = 0;

  // Hands over the body piece by piece, once. Throws ApiError if it is cut short or past `limit`.
  virtual void ReadBody(uint64_t limit, const std::function<void(std::string_view)>& take) = 0;

  // The same for a multipart form, with the name of the field that each piece belongs to.
  virtual void ReadForm(uint64_t limit,
                        const std::function<void(const std::string&, std::string_view)>& take) = 0;

  bool IsForm() const { return Header("Content-Type").starts_with("multipart/form-data"); }

  std::string method;
  std::string path;
  std::vector<std::string> segments;  // of the path, each decoded, without empty ones
  Pairs query;
};

struct FilePart {
  std::shared_ptr<storage::InputFile> file;
  uint64_t offset = 0;
  uint64_t size = 0;
};

// What is sent is `body`, then `part`, which is streamed, and then `tail`.
struct HttpResponse {
  int status = 200;
  std::string type = "application/json";
  Pairs headers;
  std::string body;
  FilePart part;
  std::string tail;
};

// Each connection has a thread of its own, so a handler may wait.
class HttpServer {
 public:
  // Must not throw.
  using Handler = std::function<HttpResponse(HttpRequest&)>;

  // Takes the port, or with 0 any that is free. Connections wait until `Start`.
  HttpServer(const std::string& host, int port);

  // Waits for the requests in progress.
  ~HttpServer();

  int Port() const;
  void Start(Handler handler);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakelet::server
