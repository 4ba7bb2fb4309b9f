#pragma once

#include <string>
#include <vector>

#include "engine/result.h"

namespace lakelet::operations {

struct OptimizeRequest {
  std::string table;  // a name or a path
  std::string where;  // SQL over the partition columns
  std::vector<std::string> zorder_by;
  bool full = false;
  bool purge = false;
  bool dry_run = false;
};

// An OPTIMIZE or a REORG statement.
std::string OptimizeSql(const OptimizeRequest& request);

// The result of that statement, in sentences.
std::string DescribeOptimize(const OptimizeRequest& request, engine::Result& result);

}  // namespace lakelet::operations
