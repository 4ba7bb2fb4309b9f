#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace lakelet::engine {

// Tells ThreadSanitizer of an order that DuckDB keeps with atomics, which it cannot see there:
// whatever a thread did before `Give` comes before `Take`, and before the destructor. In any other
// build this is nothing.
struct Handoff {
#ifdef __SANITIZE_THREAD__
  ~Handoff() { Take(); }
  void Give() const { __tsan_release(const_cast<Handoff*>(this)); }
  void Take() const { __tsan_acquire(const_cast<Handoff*>(this)); }
#else
  void Give() const {}
  void Take() const {}
#endif
};

}  // namespace lakelet::engine
