#pragma once

#include <string>
#include <vector>

#include "engine/session.h"
#include "operations/csv_options.h"

namespace lakelet::table {

// What a verb works on.
struct Source {
  std::string sql;  // fit to follow FROM
  std::vector<render::Column> columns;
  bool types_are_guessed = false;  // so a query that reads every row may change them

  // Throws, naming the columns that there are, unless one has this name. Case is ignored, as in
  // SQL.
  const render::Column& Find(const std::string& name) const;

  // Takes up what the session has learnt of guessed types, and returns whether any changed.
  bool UpdateTypes(engine::Session& session);
};

// Files, folders or globs as for `operations::Inspect`, or JSON files, all of one kind. A pipe is
// read at once, into a temporary table that the next pipe replaces.
Source OpenFiles(engine::Session& session, const std::vector<std::string>& patterns,
                 const operations::CsvOptions& csv);

}  // namespace lakelet::table
