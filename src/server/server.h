#pragma once

#include <memory>
#include <string>

#include "server/options.h"

namespace lakelet::server {

// The Databricks APIs over a home folder. It answers from when it is made until it is destroyed,
// which cancels the work in progress.
class Server {
 public:
  // Throws Error, as when the port or the home is another server's.
  explicit Server(Options options);
  ~Server();

  // With the port and the token filled in.
  const Options& InUse() const;

  // Call about once a second: it ends what has timed out, and frees what has expired.
  void Tidy();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakelet::server
