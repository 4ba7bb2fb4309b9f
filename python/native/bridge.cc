#include "bridge.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"

namespace lakelet::python {
namespace {

constexpr const char* kCapsuleName = "arrow_array_stream";
constexpr std::chrono::milliseconds kSignalInterval(25);

// Works for one of Python's threads, which stays free to handle signals. It lasts from call to
// call, because a new thread, with nothing in its allocators' caches, doubles a short query's time.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    Start(nullptr);
    thread_.join();
  }

  bool IsOfThisProcess() const { return process_ == getpid(); }

  // Null ends the thread.
  void Start(const std::function<void()>* work) {
    {
      const std::scoped_lock lock(mutex_);
      work_ = work;
      is_busy_ = true;
    }
    changed_.notify_all();
  }

  // Returns whether the work is over.
  bool WaitFor(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, time, [&] { return !is_busy_; });
  }

  std::exception_ptr TakeFailure() { return std::exchange(failure_, nullptr); }

 private:
  void Serve() {
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return is_busy_; });
      if (work_ == nullptr) return;
      lock.unlock();
      try {
        (*work_)();
      } catch (...) {
        failure_ = std::current_exception();
      }
      lock.lock();
      is_busy_ = false;
      lock.unlock();
      changed_.notify_all();
    }
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  bool is_busy_ = false;
  std::exception_ptr failure_;
  std::thread thread_{[this] { Serve(); }};
};

// After a fork the worker has no thread to end.
struct EndWorker {
  void operator()(Worker* worker) const {
    if (worker->IsOfThisProcess()) delete worker;
  }
};

using OwnWorker = std::unique_ptr<Worker, EndWorker>;

}  // namespace

void RunInterruptibly(const std::function<void()>& work, const std::function<void()>& interrupt,
                      const std::function<void()>& meanwhile) {
  thread_local OwnWorker idle;
  // It is taken out, since a signal's handler may call again.
  OwnWorker worker = std::move(idle);
  if (!worker || !worker->IsOfThisProcess()) worker.reset(new Worker());
  worker->Start(&work);
  std::exception_ptr signal;
  try {
    if (meanwhile) meanwhile();
  } catch (...) {
    signal = std::current_exception();
  }
  while (true) {
    {
      const nb::gil_scoped_release released;
      if (signal) interrupt();
      if (worker->WaitFor(kSignalInterval)) break;
    }
    if (!signal && PyErr_CheckSignals() != 0) signal = std::make_exception_ptr(nb::python_error());
  }
  const std::exception_ptr failure = worker->TakeFailure();
  idle = std::move(worker);
  if (signal) std::rethrow_exception(signal);
  if (failure) std::rethrow_exception(failure);
}

void ReleaseStream::operator()(ArrowArrayStream* stream) const {
  if (stream->release != nullptr) stream->release(stream);
  delete stream;
}

Stream StreamOf(engine::Result result) {
  Stream stream(new ArrowArrayStream());
  engine::ExportArrowAtOnce(std::move(result), *stream);
  return stream;
}

Stream StreamOf(const nb::capsule& capsule) {
  auto* source = static_cast<ArrowArrayStream*>(capsule.data(kCapsuleName));
  if (source->release == nullptr)
    throw Error(ErrorKind::kUsage, "This Arrow stream was already read");
  Stream stream(new ArrowArrayStream(*source));
  source->release = nullptr;
  return stream;
}

nb::capsule CapsuleOf(Stream stream) {
  return {stream.release(), kCapsuleName,
          [](void* held) noexcept { ReleaseStream()(static_cast<ArrowArrayStream*>(held)); }};
}

}  // namespace lakelet::python
