#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <optional>

#include "engine/arrow.h"

// The Arrow C stream interface, as its specification lays it out.
// NOLINTBEGIN(readability-identifier-naming)
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, struct ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, struct ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
// NOLINTEND(readability-identifier-naming)

// What the parts of the module share.
namespace lakelet::python {

namespace nb = nanobind;

// Runs `work` without the GIL. If a signal's handler raises meanwhile, as for Ctrl-C, `interrupt`
// is called until the work ends, and the handler's exception is thrown. `meanwhile`, if set, runs
// beside the work with the GIL, and what it throws counts as such an exception.
void RunInterruptibly(const std::function<void()>& work, const std::function<void()>& interrupt,
                      const std::function<void()>& meanwhile = {});

// An object whose destruction waits for the engine's threads, which may be waiting for the GIL in
// order to let go of a frame's memory.
template <class T>
void DestroyWithoutGil(T* object) {
  std::optional<nb::gil_scoped_release> released;
  if (PyGILState_Check() != 0) released.emplace();
  delete object;
}

struct ReleaseStream {
  void operator()(ArrowArrayStream* stream) const;
};
using Stream = std::unique_ptr<ArrowArrayStream, ReleaseStream>;

// Every row, in a stream that no longer needs the session.
Stream StreamOf(engine::Result result);
// Takes the stream out of a capsule from `__arrow_c_stream__`.
Stream StreamOf(const nb::capsule& capsule);
nb::capsule CapsuleOf(Stream stream);

void AddConnection(nb::module_& module);
void AddFileOperations(nb::module_& module);

}  // namespace lakelet::python
