#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/session.h"
#include "operations/check.h"

namespace lakelet::operations {

struct LoadRequest {
  std::vector<std::string> files;  // names, folders and globs
  std::string table;               // a name or a path
  ContractSource contract;
  bool force = false;         // load files again that were loaded before
  bool merge_schema = false;  // add the files' new columns, and leave NULL in those they lack
};

struct LoadSummary {
  int64_t rows = 0;
  int64_t loaded_files = 0;
  int64_t skipped_files = 0;
};

// Checks every file against the contract, and then loads those that the table does not have yet in
// one commit, creating the table if need be. If it throws, nothing was loaded.
LoadSummary Load(engine::Session& session, const LoadRequest& request, const FileHost& host);

}  // namespace lakelet::operations
