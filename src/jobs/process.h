#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/descriptor.h"

namespace lakelet::jobs {

// A child process in a session of its own, whose output is read here. Its standard input is a pipe
// that only ever closes, which tells it to stop: so it learns of this process's end, however that
// comes. For one thread at a time.
class Process {
 public:
  // The program is looked for on the PATH. Throws Error.
  Process(const std::vector<std::string>& command, const std::vector<std::string>& environment);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Stops it, and waits.
  ~Process();

  // Hands over what it has printed to either stream, waiting up to `patience` for some. Once it has
  // ended, returns its exit status, or 128 and the number of the signal that ended it.
  std::optional<int> Poll(std::chrono::milliseconds patience,
                          const std::function<void(std::string_view)>& on_output);

  // Tells it to stop. If it has not within a few seconds, Poll kills its process group.
  void Stop();

 private:
  pid_t id_ = 0;
  std::optional<storage::Descriptor> lifeline_;
  std::optional<storage::Descriptor> output_;
  std::chrono::steady_clock::time_point kill_at_ = std::chrono::steady_clock::time_point::max();
  std::optional<int> status_;
};

}  // namespace lakelet::jobs
