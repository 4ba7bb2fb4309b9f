#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>

namespace lakelet {

// Threads that come and go, and that nobody joins one by one. Callable from any thread.
class Threads {
 public:
  ~Threads() { Wait(); }

  // Returns false if `most` are running already, or the system has no more to give.
  bool Start(std::function<void()> work, size_t most = SIZE_MAX) {
    const std::scoped_lock lock(mutex_);
    if (running_ >= most) return false;
    try {
      std::thread([this, work = std::move(work)]() mutable {
        work();
        work = nullptr;
        const std::scoped_lock ending(mutex_);
        --running_;
        ended_.notify_all();
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++running_;
    return true;
  }

  // Until none is running.
  void Wait() {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return running_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  size_t running_ = 0;
};

}  // namespace lakelet
