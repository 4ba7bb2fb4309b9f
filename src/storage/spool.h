#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "storage/descriptor.h"

namespace lakelet::storage {

// Whether `path` can be read only once and from its start: a pipe, a terminal or a socket.
bool IsPipe(const std::string& path);

// Makes a pipe readable more than once, by copying what is read from it into a file that has no
// name, and so never outlives the process. Callable from any thread.
class Spool {
 public:
  // While the pipe has nothing to give, `check_cancelled` is called now and then, and may throw.
  Spool(std::string path, std::string temp_folder, std::function<void()> check_cancelled);

  // Waits until `out` is full or the pipe has ended. Returns the bytes read.
  size_t ReadAt(uint64_t offset, std::span<char> out);

 private:
  size_t ReadPipe(std::span<char> out);
  void Append(std::string_view bytes);

  std::string path_;
  std::string temp_folder_;
  std::function<void()> check_cancelled_;
  std::mutex mutex_;
  Descriptor pipe_;
  std::string start_;  // the first bytes stay in memory, so that a short input needs no file
  std::optional<Descriptor> rest_;
  uint64_t size_ = 0;
  bool ended_ = false;
};

}  // namespace lakelet::storage
