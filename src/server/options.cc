#include "server/options.h"

#include <fmt/format.h>

namespace lakelet::server {

std::string UrlOf(const Options& options) {
  const std::string& host = options.host;
  if (host == "0.0.0.0" || host == "::") return fmt::format("http://127.0.0.1:{}", options.port);
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return fmt::format("http://{}:{}", is_ipv6 ? "[" + host + "]" : host, options.port);
}

std::map<std::string, std::string> ClientVariables(const Options& options) {
  return {{"DATABRICKS_HOST", UrlOf(options)},
          {"DATABRICKS_TOKEN", options.token},
          {"LAKELET_HOME", options.database.home},
          {"MINILAKE_HOST", UrlOf(options)},
          {"MINILAKE_DATA_DIR", DataFolder(options)}};
}

std::string DataFolder(const Options& options) {
  return options.database.home + "/data";
}

}  // namespace lakelet::server
