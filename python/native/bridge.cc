#include "bridge.h"

#include <chrono>
#include <future>
#include <utility>

#include "base/error.h"

namespace lakelet::python {
namespace {

constexpr const char* kCapsuleName = "arrow_array_stream";
constexpr std::chrono::milliseconds kSignalInterval(25);

}  // namespace

void RunInterruptibly(const std::function<void()>& work, const std::function<void()>& interrupt) {
  std::future<void> done = std::async(std::launch::async, work);
  std::optional<nb::python_error> signal;
  while (true) {
    {
      const nb::gil_scoped_release released;
      if (signal) interrupt();
      if (done.wait_for(kSignalInterval) == std::future_status::ready) break;
    }
    if (!signal && PyErr_CheckSignals() != 0) signal.emplace();
  }
  if (signal) throw nb::python_error(std::move(*signal));
  done.get();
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
