#pragma once

#include <map>
#include <string>
#include <vector>

#include "delta/transaction.h"

namespace lakelet::delta {

// Changes when any of the files does, whatever their order.
int64_t StampOfFiles(const std::vector<std::string>& paths);

// Remembers which files have been loaded into a table, as `txn` actions. Those are part of the
// commit that has the rows, need no table feature, and live on in checkpoints.
class LoadedFiles {
 public:
  // Throws if the table lets such actions expire.
  explicit LoadedFiles(Transaction& transaction);

  // Whether a file has yet to be loaded. Throws if another was loaded under its name, unless
  // `force` asks for every file to be loaded again.
  bool Add(const std::string& path, bool force);

  // Stages the record of the files that Add accepted. Throws if one has changed since.
  void Record();

 private:
  struct Source {
    storage::FileVersion version;
    int64_t contents = 0;
  };

  Transaction& transaction_;
  std::map<std::string, Source> sources_;  // by canonical path
};

}  // namespace lakelet::delta
