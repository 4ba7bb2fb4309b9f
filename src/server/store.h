#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "catalog/sqlite.h"
#include "server/json.h"

namespace lakelet::server {

// JSON documents, by kind and id. Callable from any thread.
class Store {
 public:
  // If `durable`, a change also survives a loss of power.
  Store(const std::string& path, bool durable);

  // Null if there is none.
  Json Find(const std::string& kind, const std::string& id);

  // Oldest first. Each has a member `_order`, which sorts the same way.
  std::vector<Json> List(const std::string& kind);

  // Newest first, of those whose `_order` is below `before`.
  std::vector<Json> Newest(const std::string& kind, int64_t before, size_t most);

  size_t Count(const std::string& kind);

  // One that replaces another keeps its place in the order.
  void Put(const std::string& kind, const std::string& id, const Json& document);

  // Returns whether there was one.
  bool Erase(const std::string& kind, const std::string& id);
  void EraseStartingWith(const std::string& kind, const std::string& start_of_id);

  // No other thread uses the store during `work`, whose changes are kept unless it throws. Inside
  // another, it is part of that one.
  void Transact(const std::function<void()>& work);

 private:
  std::recursive_mutex mutex_;
  catalog::Sqlite sqlite_;
  bool in_transaction_ = false;
};

}  // namespace lakelet::server
