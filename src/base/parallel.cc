#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <vector>

namespace lakelet {

void ParallelFor(size_t count, size_t threads, const std::function<void(size_t, size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  size_t failed_index = count;

  const auto run = [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index, worker);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    std::vector<std::future<void>> others;  // each waits for its thread when destroyed
    for (size_t worker = 1; worker < std::min(threads, count); ++worker) {
      others.push_back(std::async(std::launch::async, run, worker));
    }
    run(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lakelet
