#pragma once

#include <cstdint>
#include <optional>

#include "engine/database.h"
#include "engine/session.h"
#include "render/write.h"

namespace lakelet::cli {

// The options that every command takes.
struct CommonOptions {
  engine::DatabaseOptions database;
  std::optional<engine::Dialect> dialect;
  render::Format format = render::Format::kTable;
  std::optional<uint64_t> max_rows;
};

}  // namespace lakelet::cli
