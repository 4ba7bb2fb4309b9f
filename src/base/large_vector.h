#pragma once

#include <cstddef>
#include <vector>

namespace lakelet {

// For a few megabytes or more, asks for huge pages where the system has them.
void* AllocateLarge(size_t bytes);
void FreeLarge(void* memory, size_t bytes);

template <class T>
struct LargeAllocator {
  using value_type = T;

  // NOLINTBEGIN(readability-identifier-naming): the standard names these
  T* allocate(size_t count) { return static_cast<T*>(AllocateLarge(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { FreeLarge(memory, count * sizeof(T)); }
  // NOLINTEND(readability-identifier-naming)

  bool operator==(const LargeAllocator&) const = default;
};

// For a table that may grow large and is read at random, where page faults and misses in the TLB
// would otherwise be most of the cost. Also for a buffer that a file is read into: it starts on a
// cache line, and Zen 3 copies five times more slowly to where `malloc` puts a large block.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace lakelet
