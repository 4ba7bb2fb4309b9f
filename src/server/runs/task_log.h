#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "server/masks.h"

namespace lakelet::server {

// The end of what a task has printed, in a file that never holds a secret. Callable from any
// thread.
class TaskLog {
 public:
  TaskLog(std::string path, const Masks& masks) : path_(std::move(path)), masks_(masks) {}

  void Add(std::string_view text);

  // Masks a secret that the task has read, however short it is.
  void Hide(std::string_view secret) { own_masks_.Add(secret, 1); }
  std::string Masked(std::string text) const;

  // Brings the file up to date: with `at_end` wholly, and otherwise a few times a second at most,
  // and only as far as the last whole line that cannot be the start of a secret. A file that cannot
  // be written is tried again.
  void Save(bool at_end);

  // Whether its start has been dropped.
  bool IsCut();

 private:
  const std::string path_;
  const Masks& masks_;
  Masks own_masks_;
  std::mutex mutex_;
  std::string text_;
  uint64_t added_ = 0;
  uint64_t saved_ = 0;
  int64_t saved_ms_ = 0;
};

}  // namespace lakelet::server
