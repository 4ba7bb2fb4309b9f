#include "server/http.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 50000
#define CPPHTTPLIB_RECV_BUFSIZ size_t{65536}
#include <httplib.h>

#include "base/error.h"
#include "base/large_vector.h"
#include "base/threads.h"
#include "server/api_error.h"
#include "server/limits.h"

namespace lakelet::server {
namespace {

constexpr size_t kGetBodyBytes = size_t{64} << 10;
constexpr size_t kPieceBytes = size_t{256} << 10;

class Request final : public HttpRequest {
 public:
  // The library hands its own request, which is not const, to handlers as const.
  Request(const httplib::Request& request, const httplib::ContentReader* reader)
      : request_(const_cast<httplib::Request&>(request)), reader_(reader) {
    method = request.method;
    const std::string raw = request.target.substr(0, request.target.find('?'));
    path = httplib::decode_path_component(raw);
    for (size_t start = 0, end = 0; start < raw.size(); start = end + 1) {
      end = std::min(raw.find('/', start), raw.size());
      if (end > start)
        segments.push_back(httplib::decode_path_component(raw.substr(start, end - start)));
    }
    query.assign(request.params.begin(), request.params.end());
  }

  std::string Header(const std::string& name) const override {
    return request_.get_header_value(name);
  }

  void ReadBody(uint64_t limit, const std::function<void(std::string_view)>& take) override {
    if (reader_ == nullptr) return take(request_.body);
    request_.headers.erase("Content-Type");  // or the library would take a form apart
    Check((*reader_)(Receiver(limit, take)));
  }

  void ReadForm(uint64_t limit,
                const std::function<void(const std::string&, std::string_view)>& take) override {
    std::string name;
    const auto begin = [&](const httplib::FormData& field) {
      take(name = field.name, "");
      return true;
    };
    Check(reader_ != nullptr && request_.is_multipart_form_data() &&
          (*reader_)(begin, Receiver(limit, [&](std::string_view bytes) { take(name, bytes); })));
  }

  // The library would do this after the reply, and could then swallow the client's next request.
  void SkipUnreadBody() {
    if (reader_ == nullptr || is_read_) return;
    request_.headers.erase("Content-Type");
    (*reader_)([](const char* /*data*/, size_t /*size*/) { return true; });
  }

 private:
  httplib::ContentReceiver Receiver(uint64_t limit, std::function<void(std::string_view)> take) {
    is_read_ = true;
    const auto check = [limit](uint64_t size) {
      if (size <= limit) return;
      throw ApiError(413, "REQUEST_TOO_LARGE", "The body of this request can have at most {} bytes",
                     limit);
    };
    check(request_.get_header_value_u64("Content-Length"));
    return [this, check, take = std::move(take)](const char* data, size_t size) {
      check(received_ += size);
      take({data, size});
      return true;
    };
  }

  static void Check(bool whole) {
    if (whole) return;
    throw ApiError(400, "MALFORMED_REQUEST", "The body is cut short, compressed or malformed");
  }

  httplib::Request& request_;
  const httplib::ContentReader* reader_;
  uint64_t received_ = 0;
  bool is_read_ = false;
};

// Writes some of what is to be sent from `offset` on.
bool SendPiece(const HttpResponse& response, size_t offset, size_t most, httplib::DataSink& sink) {
  const auto send = [&](std::string_view bytes) {
    return sink.write(bytes.data(), std::min(bytes.size(), most));
  };
  if (offset < response.body.size()) return send(std::string_view(response.body).substr(offset));
  offset -= response.body.size();
  const FilePart& part = response.part;
  if (offset >= part.size) return send(std::string_view(response.tail).substr(offset - part.size));
  LargeVector<char> piece(std::min<uint64_t>({kPieceBytes, most, part.size - offset}));
  try {
    part.file->ReadAt(part.offset + offset, piece);
  } catch (const Error&) {
    return false;  // the client sees a body that is too short
  }
  return send({piece.data(), piece.size()});
}

void Send(HttpResponse ours, const httplib::Request& request, httplib::Response& response) {
  response.status = ours.status;
  for (const auto& [name, value] : ours.headers) response.set_header(name, value);
  if (ours.part.size == 0)
    return response.set_content(std::move(ours.body += ours.tail), ours.type);
  if (!request.ranges.empty()) response.status = httplib::PartialContent_206;
  const auto kept = std::make_shared<HttpResponse>(std::move(ours));
  response.set_content_provider(kept->body.size() + kept->part.size + kept->tail.size(), kept->type,
                                [kept](size_t offset, size_t most, httplib::DataSink& sink) {
                                  return SendPiece(*kept, offset, most, sink);
                                });
}

httplib::Server::HandlerResponse Prepare(const httplib::Request& given,
                                         httplib::Response& response) {
  auto& request = const_cast<httplib::Request&>(given);
  // The library's routes are regular expressions, which a long path would take a deep stack to
  // match. Ours are matched against the target.
  request.path = "/";
  // The library would wait for a body until the connection closes.
  const bool chunked = request.has_header("Transfer-Encoding");
  if (!chunked && !request.has_header("Content-Length")) request.set_header("Content-Length", "0");
  // For any other method it would hold the whole body before the sender is known.
  const std::string& method = request.method;
  if (method == "POST" || method == "PUT" || method == "PATCH" || method == "DELETE" ||
      (!chunked && request.get_header_value_u64("Content-Length") <= kGetBodyBytes)) {
    return httplib::Server::HandlerResponse::Unhandled;
  }
  response.status = httplib::PayloadTooLarge_413;
  return httplib::Server::HandlerResponse::Handled;
}

// The library's own pool can leave a new connection waiting behind one that is kept alive.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    return threads_.Start(std::move(serve), limits::kConnections);
  }
  void shutdown() override { threads_.Wait(); }

 private:
  Threads threads_;
};

}  // namespace

class HttpServer::Impl {
 public:
  httplib::Server server;
  int port = 0;
  std::thread listener;
};

HttpServer::HttpServer(const std::string& host, int port) : impl_(std::make_unique<Impl>()) {
  httplib::Server& server = impl_->server;
  server.new_task_queue = [] { return new ConnectionThreads(); };
  // Not the default, SO_REUSEPORT, under which two servers would share a port unawares.
  server.set_socket_options(
      [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_tcp_nodelay(true).set_payload_max_length(limits::kFileBytes + kPieceBytes);
  server.set_keep_alive_max_count(1'000'000'000).set_keep_alive_timeout(120);
  server.set_read_timeout(60).set_write_timeout(60);
  errno = EADDRNOTAVAIL;
  impl_->port = port == 0 ? server.bind_to_any_port(host) : port;
  if (impl_->port < 0 || (port != 0 && !server.bind_to_port(host, port))) {
    throw Error(ErrorKind::kIo, "{}. Choose another with --port, where 0 takes any that is free",
                SystemError(errno, "listen on", fmt::format("{}:{}", host, port)).what());
  }
}

HttpServer::~HttpServer() {
  impl_->server.stop();
  if (impl_->listener.joinable()) impl_->listener.join();
}

int HttpServer::Port() const {
  return impl_->port;
}

void HttpServer::Start(Handler handler) {
  const auto serve = [handler = std::move(handler)](const httplib::Request& theirs,
                                                    httplib::Response& response,
                                                    const httplib::ContentReader* reader) {
    Request request(theirs, reader);
    HttpResponse reply = handler(request);
    if (reply.status < 400) request.SkipUnreadBody();  // a refusal ends the connection
    Send(std::move(reply), theirs, response);
  };
  const httplib::Server::Handler whole = [serve](const auto& request, auto& response) {
    serve(request, response, nullptr);
  };
  const httplib::Server::HandlerWithContentReader streamed =
      [serve](const auto& request, auto& response, const auto& reader) {
        serve(request, response, &reader);
      };
  httplib::Server& server = impl_->server;
  server.set_pre_routing_handler(Prepare).Get("/", whole).Options("/", whole);
  server.Post("/", streamed).Put("/", streamed).Patch("/", streamed).Delete("/", streamed);
  impl_->listener = std::thread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

}  // namespace lakelet::server
