#include "server/server.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <shared_mutex>

#include "base/clock.h"
#include "base/error.h"
#include "engine/tables.h"
#include "operations/file_functions.h"
#include "server/access.h"
#include "server/services.h"
#include "server/sql/runner.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSweepMs = 60'000;

std::string PrivateFolder(const Options& options) {
  return options.database.home + "/server";
}

// Everything that a reset starts afresh.
struct State {
  explicit State(const Options& options)
      : database(options.database),
        store(PrivateFolder(options) + "/records.sqlite", !options.ephemeral),
        history(PrivateFolder(options), !options.ephemeral, options.keep_results_seconds * 1000),
        runner(database, options.dialect, history, masks),
        context{options, database, engine::NamesOf(database),          store, masks,
                history, runner,   PrivateFolder(options) + "/uploads"} {
    operations::AddFileFunctions(database);
    // A workspace's time zone is not its machine's.
    engine::Session(database).Execute("SET GLOBAL TimeZone = 'UTC'");
    context.names.CreateHome();
    fs::remove_all(context.staging);
    fs::create_directory(context.staging);
    fs::create_directory(DataFolder(options));
    if (!options.no_auth) masks.Add(options.token);
    for (const auto add : kServices) add(router, context);
    router.AddOpen("GET /", [](Call& /*call*/) {
      return HttpResponse{.type = "text/plain",
                          .body =
                              "This is Lakelet's API, which has no pages. With --lab, the server "
                              "also starts JupyterLab.\n"};
    });
  }

  void Stop() {
    for (const auto& stop : context.on_stop) stop();
    runner.Stop();
  }

  engine::Database database;
  Store store;
  Masks masks;
  History history;
  Runner runner;
  Context context;
  Router router;
};

// Returns a lock on it, which lasts as long as the descriptor.
storage::Descriptor ClaimHome(const Options& options) {
  catalog::Catalog(options.database.home).List({});  // which refuses a newer home, untouched
  const std::string folder = PrivateFolder(options);
  storage::LocalStorage().CreateFolders(folder);
  fs::permissions(folder, fs::perms::owner_all);
  storage::Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (lock.Number() < 0) throw SystemError(errno, "open", folder);
  if (flock(lock.Number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) throw SystemError(errno, "lock", folder);
  throw Error(ErrorKind::kIo,
              "Another server is using the home '{}'. Stop it, or use --home or --ephemeral",
              options.database.home);
}

ApiError Refusal(const std::exception& exception) {
  if (const auto* refusal = dynamic_cast<const ApiError*>(&exception)) return *refusal;
  if (dynamic_cast<const Json::type_error*>(&exception) != nullptr)
    return Invalid("A field has the wrong type: {}", exception.what());
  const auto* error = dynamic_cast<const Error*>(&exception);
  if (error == nullptr) return {500, "INTERNAL_ERROR", "{}", exception.what()};
  if (error->Kind() == ErrorKind::kNotFound) return {404, "NOT_FOUND", "{}", error->what()};
  if (error->Kind() == ErrorKind::kIo) return {500, "IO_ERROR", "{}", error->what()};
  return Invalid("{}", error->what());
}

HttpResponse Refuse(const HttpRequest& request, const ApiError& error) {
  Json body = {{"error_code", error.Code()}, {"message", error.what()}};
  if (error.Code().empty()) {
    body["error_code"] = error.Status();  // as the service has it for a missing or wrong token
  } else if (request.path.starts_with("/api/2.0/preview/scim/")) {
    body = {{"schemas", {"urn:ietf:params:scim:api:messages:2.0:Error"}},
            {"status", std::to_string(error.Status())},
            {"detail", error.what()}};
  }
  HttpResponse response{.status = error.Status(), .body = Dump(body)};
  if (error.Status() == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (IsOneOf(std::to_string(error.Status()), "429 503"))
    response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace

class Server::Impl {
 public:
  explicit Impl(Options given)
      : options(std::move(given)),
        http_(std::make_unique<HttpServer>(options.host, options.port)),
        lock_(ClaimHome(options)) {
    options.port = http_->Port();
    if (options.no_auth) options.token = "any";
    if (options.token.empty()) {
      token_file_ = PrivateFolder(options) + "/token";
      options.token = KeptToken(token_file_);
    }
    state_ = std::make_unique<State>(options);
    http_->Start([this](HttpRequest& request) {
      try {
        return Answer(request).http;
      } catch (const std::exception& exception) {
        return Refuse(request, Refusal(exception));
      }
    });
  }

  ~Impl() {
    {
      const std::scoped_lock lock(changing_);
      closed_ = true;
      if (state_) state_->Stop();
    }
    http_ = nullptr;
  }

  void Tidy() {
    const std::shared_lock lock = Enter();
    if (!state_) return;
    state_->runner.Tidy();
    if (NowMs() - swept_ms_ < std::min(kSweepMs, options.keep_results_seconds * 1000)) return;
    swept_ms_ = NowMs();
    try {
      state_->history.Sweep();
    } catch (const Error&) {
      // The disk is full, perhaps. The server goes on, and the next sweep tries again.
    }
  }

  Options options;

 private:
  // Waits behind a reset, which a stream of requests would otherwise keep waiting.
  std::shared_lock<std::shared_mutex> Enter() {
    const std::scoped_lock turn(changing_);
    return std::shared_lock(in_use_);
  }

  Reply Answer(HttpRequest& request) {
    RefuseWebPages(request, options.allowed_hosts);
    const std::vector<std::string>& path = request.segments;
    const bool is_own = path.size() == 2 && IsOneOf(path[0], "_lakelet _minilake");
    std::shared_lock lock = Enter();
    if (!state_) throw ApiError(500, "INTERNAL_ERROR", "A reset failed. Start the server again");
    if (is_own && IsOneOf(path[1], "health ready") && IsOneOf(request.method, "GET HEAD"))
      return Json{{"status", "ok"}, {"ready", true}};

    std::vector<std::string> captured;
    const Router::Route* route = state_->router.Find(request, captured);
    if (route == nullptr || route->needs_token) CheckToken(request);
    if (route != nullptr) {
      Call call(request, std::move(captured));
      return route->handler(call);
    }
    if (is_own && path[1] == "reset" && request.method == "POST") {
      lock.unlock();
      Reset();
      return Json{{"message", "The workspace was reset"}};
    }
    throw Unimplemented(
        "Lakelet does not implement {} {}{}", request.method, request.path,
        request.path.starts_with("/sql/") ? ". It has no Thrift: connect with use_sea=True" : "");
  }

  void CheckToken(const HttpRequest& request) {
    if (options.no_auth) return;
    const std::string token = TokenOf(request);
    if (SameSecret(token, options.token) || IsLiveToken(state_->store, token)) return;
    throw ApiError(token.empty() ? 401 : 403, "",
                   "{}. Send 'Authorization: Bearer TOKEN', or set DATABRICKS_TOKEN, with {}. A "
                   "server that is started with --no-auth needs none",
                   token.empty() ? "The request has no token" : "The token is not valid",
                   token_file_.empty() ? "the token that the server was given by --token"
                                       : "the token in server/token in the server's home folder");
  }

  void Reset() {
    if (!options.ephemeral) {
      throw ApiError(404, "NOT_FOUND",
                     "A reset deletes everything, so only a server that was started with "
                     "--ephemeral has one");
    }
    const std::scoped_lock turn(changing_);
    if (closed_ || !state_) return;
    state_->Stop();
    const std::scoped_lock alone(in_use_);
    state_ = nullptr;
    for (const fs::path folder : {options.database.home, PrivateFolder(options)}) {
      for (const storage::FolderEntry& entry : storage::LocalStorage().List(folder)) {
        if (!IsOneOf(entry.name, "server token")) fs::remove_all(folder / entry.name);
      }
    }
    state_ = std::make_unique<State>(options);
  }

  std::unique_ptr<HttpServer> http_;
  storage::Descriptor lock_;
  std::string token_file_;
  std::mutex changing_;
  std::shared_mutex in_use_;
  std::unique_ptr<State> state_;
  bool closed_ = false;
  int64_t swept_ms_ = 0;
};

Server::Server(Options options) {
  if (options.no_auth && !IsLoopback(options.host)) {
    throw Error(ErrorKind::kUsage,
                "--no-auth is for a loopback address only: on {}, anyone could read your files",
                options.host);
  }
  impl_ = std::make_unique<Impl>(std::move(options));
}

Server::~Server() = default;

const Options& Server::InUse() const {
  return impl_->options;
}

void Server::Tidy() {
  impl_->Tidy();
}

}  // namespace lakelet::server
