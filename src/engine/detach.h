#pragma once

#include "engine/result.h"

namespace lakelet::engine {

// Takes over the remaining rows of `result`, reading them into memory if they are still to be made,
// so that its session is free to run something else. What is left has no rows.
Result Detach(Result& result);

// Makes the first rows now, so that an early failure is thrown here. They are still to be read.
// Returns whether they are all the rows, so that reading them needs nothing more of the session.
bool ReadAhead(Result& result);

}  // namespace lakelet::engine
