#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "operations/csv_options.h"
#include "table/planner.h"

namespace lakelet::table {

struct SummarizeOptions {
  Names values;      // the columns to summarize; with none, rows are counted
  Names categories;  // to group by; one that is also a value is only a category
  Names summaries;   // from `SummaryNames`; with none, all of them
  Names titles;      // of the summaries' columns, if not their names
  std::optional<int64_t> decimals;
  bool to_milliseconds = false;
  bool without_value_column = false;
};

Names SummaryNames();

// The aggregate for one summary of a column that has a type for it.
std::string SummarySql(std::string_view summary, const std::string& quoted_column);

// Gives a row for each value column and group, sorted: the column's name as `value`, the
// categories, and the summaries. A summary that makes no sense for a column's type is NULL, and one
// that has no type to hold it for every column is a VARIANT.
Plan Summarize(Planner& planner, const Plan& input, Recipe recipe, const SummarizeOptions& options);

// For the command line: of every column, unless the options name some or only ask for groups.
// Files are named as for `operations::Inspect`, and must be of one kind.
engine::Result SummarizeFiles(engine::Session& session, const engine::DatabaseOptions& database,
                              const Names& patterns, const operations::CsvOptions& csv,
                              SummarizeOptions options);

}  // namespace lakelet::table
