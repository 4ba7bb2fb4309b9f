#pragma once

#include <cstddef>
#include <functional>

namespace lakelet {

// The stages that each piece of work goes through, all on one thread. `worker` is that thread's
// number, under which the caller keeps the piece.
struct PipelineStages {
  std::function<bool(size_t worker)> read;   // one at a time; false when nothing is left
  std::function<void(size_t worker)> work;   // many at once
  std::function<void(size_t worker)> write;  // one at a time, in the order of reading
  // The pieces that are done before any thread starts. A job of one piece then starts none: it
  // takes a second read to know that it is over.
  int pieces_alone = 2;
};

// Runs the stages on up to `threads` threads, of which the caller's is one. A throw ends it as
// it would on one thread: the pieces before it are written, and the earliest piece's is rethrown.
void ParallelPipeline(size_t threads, const PipelineStages& stages);

}  // namespace lakelet
