#pragma once

#include <chrono>
#include <cstdint>

namespace lakelet {

// Milliseconds since the Unix epoch.
inline int64_t NowMs() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace lakelet
