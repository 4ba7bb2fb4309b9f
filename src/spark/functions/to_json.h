#pragma once

#include "spark/functions/term.h"

namespace lakelet::spark {

// The kernel of to_json, for batches.
Datum ToJson(Row& batch);

}  // namespace lakelet::spark
