#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/database.h"

namespace lakelet::engine {
enum class Dialect : uint8_t;
}  // namespace lakelet::engine

namespace lakelet::server {

struct Options {
  engine::DatabaseOptions database;  // with `home` set
  engine::Dialect dialect{};

  std::string host = "127.0.0.1";
  int port = 8000;  // 0 for any that is free
  std::vector<std::string> allowed_hosts;

  std::string token;  // if empty, one is made and kept in the home folder
  bool no_auth = false;

  // The home folder is a temporary one, which a reset empties.
  bool ephemeral = false;

  int64_t keep_results_seconds = 3600;

  std::string spark_master;  // of the cluster that runs tasks' Spark work; empty for this machine
};

// These are for options whose port and token are those in use.
std::string UrlOf(const Options& options);

// The environment variables by which a task, or a notebook's kernel, finds the server.
std::map<std::string, std::string> ClientVariables(const Options& options);

// A folder for clients' external tables. A reset empties it.
std::string DataFolder(const Options& options);

}  // namespace lakelet::server
