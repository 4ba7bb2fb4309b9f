#pragma once

#include <cstdint>
#include <string>

#include "server/json.h"

namespace lakelet::server {

// A statement that was sent to the Statement Execution API, at one moment.
struct Statement {
  std::string id;
  std::string state = "PENDING";  // as the API spells it
  std::string warehouse_id;
  std::string session_id;
  std::string text;  // the start of it, masked
  std::string tags;  // JSON, or empty
  std::string error;
  int64_t start_ms = 0;
  int64_t end_ms = 0;  // 0 until it is over
  int64_t rows = 0;

  // While it has a result. Every chunk in the manifest has a `byte_count`, and the chunks stand end
  // to end: in `data` if they are small, and otherwise in a file.
  Json manifest;
  bool linked = false;
  std::string data;
};

}  // namespace lakelet::server
