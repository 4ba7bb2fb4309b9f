#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/http.h"

// Who may call the server. SQL can read files, so a caller is as powerful as the server's user.
namespace lakelet::server {

bool IsLoopback(std::string_view host);

// Throws ApiError for a request that a web page made: by a name of its own that leads here, or
// from another origin. Addresses, `localhost` and `allowed_hosts` are the names that are taken.
void RefuseWebPages(const HttpRequest& request, const std::vector<std::string>& allowed_hosts);

// The bearer token, or the password of the user `token`. Empty if there is neither.
std::string TokenOf(const HttpRequest& request);

std::string NewToken();

// The token in a file, which is made, for its owner alone, if it is not there.
std::string KeptToken(const std::string& path);

}  // namespace lakelet::server
