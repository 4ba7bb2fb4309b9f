#include "server/access.h"

#include <arpa/inet.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "server/api_error.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

bool IsAddress(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

// Without the port, or the brackets of an IPv6 address.
std::string NameIn(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

}  // namespace

bool IsLoopback(std::string_view host) {
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && IsAddress(std::string(host)));
}

void RefuseWebPages(const HttpRequest& request, const std::vector<std::string>& allowed_hosts) {
  const std::string authority = Lower(request.Header("Host"));
  const std::string name = NameIn(authority);
  const auto is_allowed = [&](const std::string& allowed) { return Lower(allowed) == name; };
  if (name != "localhost" && !IsAddress(name) && std::ranges::none_of(allowed_hosts, is_allowed)) {
    throw ApiError(403, "PERMISSION_DENIED",
                   "This server does not answer to the name '{}'. Call it by its address, or start "
                   "it with --allow-host",
                   name);
  }
  // A browser sends no Origin for an image or a script, but then tells where the page is from.
  const std::string origin = Lower(request.Header("Origin"));
  const std::string site = request.Header("Sec-Fetch-Site");
  if ((!origin.empty() && origin != "http://" + authority) ||
      (!site.empty() && !IsOneOf(site, "none same-origin"))) {
    throw ApiError(403, "PERMISSION_DENIED", "Web pages may not call this server");
  }
}

std::string TokenOf(const HttpRequest& request) {
  const std::string header = request.Header("Authorization");
  const std::string scheme = Lower(header.substr(0, header.find(' ')));
  const std::string_view value = Trim(std::string_view(header).substr(scheme.size()));
  if (scheme != "basic") return std::string(scheme == "bearer" ? value : "");
  const std::string pair = FromBase64(value, "Authorization");
  return pair.starts_with("token:") ? pair.substr(pair.find(':') + 1) : "";
}

std::string NewToken() {
  return "dapi" + RandomHex(32);
}

std::string KeptToken(const std::string& path) {
  namespace fs = std::filesystem;
  storage::Storage& storage = storage::LocalStorage();
  if (!storage.Examine(path)) std::ignore = storage.PutIfAbsent(path, NewToken() + "\n");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  std::string token(Trim(storage.ReadAll(path)));
  if (token.empty()) {
    throw Error(ErrorKind::kInvalidData, "'{}' is empty. Delete it, and a token is made", path);
  }
  return token;
}

}  // namespace lakelet::server
