#pragma once

#include <functional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "server/masks.h"
#include "server/options.h"
#include "server/router.h"
#include "server/store.h"

namespace lakelet::server {

class History;
class Runner;

// Every caller is this user, in this workspace.
inline constexpr const char* kUserName = "user@lakelet.local";
inline constexpr int64_t kUserId = 100'000'000'000'001;
inline constexpr int64_t kWorkspaceId = 100'000'000'000'000;

// What the services work on. It outlasts their routes.
struct Context {
  const Options& options;  // with the port and the token that are in use
  const engine::Database& database;
  catalog::Catalog& names;
  Store& store;
  Masks& masks;
  History& history;
  Runner& runner;
  std::string staging;  // a folder for uploads

  // A service adds what must end before a reset or an exit, while requests may still be running.
  std::vector<std::function<void()>> on_stop;
};

}  // namespace lakelet::server
