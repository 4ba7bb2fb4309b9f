#pragma once

#include "delta/transaction.h"

// Commits that give a table the files of another snapshot, and move no data.
namespace lakelet::delta {

// Stages what takes the table back to one of its earlier versions. Throws if a file is gone.
void StageRestore(Transaction& transaction, const Snapshot& earlier);

// Stages another table's files, by absolute path, and its definition with these properties set.
void StageClone(Transaction& transaction, const Snapshot& source,
                const std::vector<std::pair<std::string, std::string>>& properties);

}  // namespace lakelet::delta
