#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "delta/history.h"
#include "delta/row_set.h"

// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#change-data-files
namespace lakelet::delta {

inline constexpr std::string_view kChangeTypeColumn = "_change_type";

// Rows of one file that one commit changed.
struct Change {
  FilePtr file;
  std::shared_ptr<const RowSet> only;  // if null, all the rows that its deletion vector leaves
  std::string_view type;               // if empty, the file has the column _change_type
  int64_t version = 0;
  int64_t time = 0;
};

struct ChangeFeed {
  std::shared_ptr<const Definition> definition;  // to read the files with
  std::vector<Change> changes;
};

// The changes of the versions from `first` to `last`. Throws unless the feed was on for them all.
ChangeFeed ReadChanges(Table& table, const CommitTimes& times, int64_t first, int64_t last);

}  // namespace lakelet::delta
