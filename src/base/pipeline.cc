#include "base/pipeline.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "base/parallel.h"

namespace lakelet {

void ParallelPipeline(size_t threads, const PipelineStages& stages) {
  std::mutex read_mutex;
  size_t read = 0;
  bool exhausted = false;

  std::mutex write_mutex;
  std::condition_variable turn_changed;
  size_t written = 0;
  std::atomic<bool> failed = false;

  const auto run_piece = [&](size_t worker) {
    std::unique_lock reading(read_mutex);
    if (exhausted || failed) return false;
    const size_t turn = read++;
    std::exception_ptr failure;  // waits for its turn, since an earlier piece may fail too
    try {
      exhausted = true;  // stays so if reading throws
      if (!stages.read(worker)) return false;
      exhausted = false;
      reading.unlock();
      stages.work(worker);
    } catch (...) {
      failure = std::current_exception();
    }

    std::unique_lock writing(write_mutex);
    turn_changed.wait(writing, [&] { return written == turn || failed; });
    if (failed) return false;
    if (failure) std::rethrow_exception(failure);
    stages.write(worker);
    ++written;
    turn_changed.notify_all();
    return true;
  };

  for (int piece = 0; piece < stages.pieces_alone; ++piece) {
    if (!run_piece(0)) return;
  }
  ParallelFor(threads, threads, [&](size_t /*index*/, size_t worker) {
    try {
      while (run_piece(worker)) {
      }
    } catch (...) {
      const std::scoped_lock lock(write_mutex);
      failed = true;
      turn_changed.notify_all();
      throw;
    }
  });
}

}  // namespace lakelet
