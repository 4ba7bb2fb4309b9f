// An input is requests, with a form feed between them, for a server in this process. Each is sent
// as it stands, but gets the headers that it lacks, and `$ID` becomes the id in the reply before.
// No reply may be a failure of the server's.
//
// Linux's Landlock keeps the server's threads from writing outside their folder, from listing other
// folders, from running programs and from connecting to anything.

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>
#include <thread>

#include "../require.h"
#include "delta/paths.h"
#include "engine/session.h"
#include "server/server.h"
#include "storage/descriptor.h"

namespace lakelet::server {
namespace {

namespace fs = std::filesystem;
using fuzz::Require;

constexpr int kInputsBetweenResets = 300;

// Of this thread, and of those that it starts. The kernel's headers may be older than the kernel.
bool Confine(const std::string& folder) {
  constexpr uint64_t kEveryUseOfFiles = (1U << 15U) - 1;
  constexpr uint64_t kConnect = 2;
  const std::array<uint64_t, 2> handled = {kEveryUseOfFiles & ~LANDLOCK_ACCESS_FS_READ_FILE,
                                           kConnect};
  const storage::Descriptor rules(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0)));
  const storage::Descriptor root(open(folder.c_str(), O_PATH | O_CLOEXEC));
  const landlock_path_beneath_attr inside{handled[0] & ~LANDLOCK_ACCESS_FS_EXECUTE, root.Number()};
  return syscall(SYS_landlock_add_rule, rules.Number(), LANDLOCK_RULE_PATH_BENEATH, &inside, 0) ==
             0 &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, rules.Number(), 0) == 0;
}

class ConfinedServer {
 public:
  ConfinedServer() : folder_(fs::temp_directory_path() / "http-fuzz-XXXXXX") {
    Require(mkdtemp(folder_.data()) != nullptr, "a scratch folder can be made");
    std::jthread([&] {
      if (!Confine(folder_)) return;
      server_.emplace(Options{.database = {.home = folder_ + "/home",
                                           .threads = 1,
                                           .memory_limit = "200MB",
                                           .temp_dir = folder_},
                              .dialect = engine::Dialect::kDatabricks,
                              .port = 0,
                              .token = "secret",
                              .ephemeral = true});
    }).join();
    if (server_) return;
    std::cerr << "Skipped: it takes Landlock, of Linux 6.7 or later, to confine the server.\n";
    fs::remove_all(folder_);
    _exit(0);
  }

  ~ConfinedServer() {
    server_.reset();
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  // Sends the bytes on a connection of their own, and returns all that comes back.
  std::string Exchange(const std::string& bytes) const {
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(server_->InUse().port),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const storage::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int number = connection.Number();
    Require(connect(number, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0,
            "the server takes connections");
    send(number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    shutdown(number, SHUT_WR);
    std::string reply;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(number, piece.data(), piece.size())) > 0;) {
      reply.append(piece.data(), size);
    }
    const linger at_once{.l_onoff = 1, .l_linger = 0};  // or the ports would run out
    setsockopt(number, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
    return reply;
  }

 private:
  std::string folder_;
  std::optional<Server> server_;
};

std::string Completed(std::string request, const std::string& id) {
  for (size_t at = 0; (at = request.find("$ID", at)) != std::string::npos; at += id.size()) {
    request.replace(at, 3, id);
  }
  const size_t end = std::min(request.find("\r\n\r\n"), request.size());
  std::string head = request.substr(0, end);
  const std::string body = request.substr(std::min(end + 4, request.size()));
  const auto add = [&](const std::string& name, const std::string& value) {
    if (head.find("\r\n" + name) == std::string::npos) head += "\r\n" + name + ": " + value;
  };
  if (head.find(" HTTP/") == std::string::npos) {
    head.insert(std::min(head.find("\r\n"), head.size()), " HTTP/1.1");
  }
  add("Host", "localhost");
  add("Authorization", "Bearer secret");
  if (head.find("chunked") == std::string::npos) add("Content-Length", std::to_string(body.size()));
  return head + "\r\n\r\n" + body;
}

// The value of the first member that is an id or a handle.
std::optional<std::string> IdIn(const std::string& reply) {
  for (const std::string_view key :
       {R"({"statement_id":)", R"("id":)", R"(_id":)", R"("handle":)"}) {
    if (const size_t at = reply.find(key); at != std::string::npos) {
      const size_t start = reply.find_first_not_of('"', at + key.size());
      return reply.substr(start, std::min<size_t>(reply.find_first_of("\",}", start) - start, 64));
    }
  }
  return std::nullopt;
}

// These calls would start a job's tasks.
bool MayRunTasks(const std::string& request) {
  const std::string decoded = delta::DecodeUri(request);
  return std::ranges::any_of(std::array{"run-now", "submit", "repair", "/tasks/"},
                             [&](const char* word) { return decoded.find(word) != decoded.npos; });
}

void Run(std::string_view input) {
  static const ConfinedServer server;
  static int inputs = 0;
  if (++inputs % kInputsBetweenResets == 0) {
    Require(server.Exchange(Completed("POST /_lakelet/reset", "")).starts_with("HTTP/1.1 200"),
            "the server can be reset");
  }
  std::string id;
  for (const auto piece : std::views::split(input, '\f') | std::views::take(6)) {
    const std::string request = Completed({piece.begin(), piece.end()}, id);
    if (MayRunTasks(request)) continue;
    const std::string reply = server.Exchange(request);
    const bool was_confined = reply.find("Permission denied") != std::string::npos;
    Require(!reply.starts_with("HTTP/1.1 500") || was_confined, "no failure, but " + reply);
    id = IdIn(reply).value_or(id);
  }
}

}  // namespace
}  // namespace lakelet::server

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::server::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
