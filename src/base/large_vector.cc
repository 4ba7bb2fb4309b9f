#include "base/large_vector.h"

#include <sys/mman.h>

#include <new>

namespace lakelet {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

// The system aligns a mapping of whole huge pages to them.
size_t InWholePages(size_t bytes) {
  return (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

void* AllocateLarge(size_t bytes) {
  if (bytes < kHugePage) return ::operator new(bytes, kCacheLine);
  bytes = InWholePages(bytes);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void FreeLarge(void* memory, size_t bytes) {
  if (bytes < kHugePage) {
    ::operator delete(memory, kCacheLine);
  } else {
    munmap(memory, InWholePages(bytes));
  }
}

}  // namespace lakelet
