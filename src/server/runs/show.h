#pragma once

#include <cstddef>
#include <string>

#include "jobs/ledger.h"
#include "server/json.h"
#include "server/masks.h"

namespace lakelet::server {

// Runs as the Jobs API shows them.
struct RunView {
  jobs::Ledger& ledger;
  const Masks& masks;
  std::string base_url;
  bool with_history = false;
  bool with_resolved = false;

  // Which of the tasks, or of the iterations. If there are more, a reply has `next_page_token`.
  size_t skip = 0;
  size_t most = 0;

  Json Show(const jobs::Run& run) const;

  // The run of one task.
  Json Show(const jobs::Attempt& attempt) const;
};

// A list that is cut at a position has this token, which PositionOf reads. Throws ApiError.
std::string PageToken(int64_t position);
int64_t PositionOf(const Json& arguments, int64_t otherwise);

}  // namespace lakelet::server
