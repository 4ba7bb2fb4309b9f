#pragma once

#include "delta/transaction.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Call after a write has committed. If the table asks for it, this compacts the partitions that
// were written, in a commit of its own. It never throws: a failure is a notice.
void AutoCompact(duckdb::ClientContext& context, const delta::Transaction& write);

}  // namespace lakelet::engine
