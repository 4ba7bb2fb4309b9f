#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/source.h"

namespace lakelet::table {

struct SummarizeOptions {
  std::vector<std::string> values;      // the columns to summarize; with none, rows are counted
  std::vector<std::string> categories;  // to group by; one that is also a value is only a category
  std::vector<std::string> summaries;   // from `SummaryNames`; with none, all of them
  std::optional<int> decimals;          // to round to
};

std::vector<std::string> SummaryNames();

// Reads the source once, unless a guessed type proves wrong. Gives a row for each value column and
// group, sorted: the column's name as `value`, the categories, and the summaries. A summary that
// makes no sense for a column's type is NULL.
engine::Result Summarize(engine::Session& session, Source source, const SummarizeOptions& options);

}  // namespace lakelet::table
