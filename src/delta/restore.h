#pragma once

#include <functional>

#include "delta/transaction.h"

// Commits that give a table the files of another snapshot, and decode no rows.
namespace lakelet::delta {

// Stages what takes the table back to one of its earlier versions. Throws if a file is gone.
void StageRestore(Transaction& transaction, const Snapshot& earlier);

// Stages another table's definition, with these properties set.
void CloneDefinition(Transaction& transaction, const Snapshot& source,
                     const std::vector<std::pair<std::string, std::string>>& properties);

// Stages another table's files, by absolute path.
void ShareFiles(Transaction& transaction, const Snapshot& source);

// Stages copies of them. `check_cancelled` is called often, and may throw.
void CopyFiles(Transaction& transaction, const Snapshot& source,
               const std::function<void()>& check_cancelled);

}  // namespace lakelet::delta
