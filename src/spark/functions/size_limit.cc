// In a file of its own, so that the fuzzer can link a lower limit in its place.

#include "spark/functions/function.h"

namespace lakelet::spark {

void CheckSize(Int128 size, int64_t limit) {
  if (size > limit) {
    throw Error(ErrorKind::kLimit,
                "[COLLECTION_SIZE_LIMIT_EXCEEDED] A value would have {} bytes or elements, and the "
                "limit is {}",
                size, limit);
  }
}

}  // namespace lakelet::spark
