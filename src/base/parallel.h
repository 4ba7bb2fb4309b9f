#pragma once

#include <cstddef>
#include <functional>

namespace lakelet {

// Calls `work(index, worker)` for each index below `count`, on up to `threads` threads of which the
// caller's is one. `worker` is below `threads` and belongs to one thread. Indexes start in order.
// After a throw no more are started, and the exception of the lowest index is rethrown.
void ParallelFor(size_t count, size_t threads, const std::function<void(size_t, size_t)>& work);

}  // namespace lakelet
