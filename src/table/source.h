#pragma once

#include <string>
#include <vector>

#include "engine/session.h"

namespace lakelet::table {

// What a verb works on.
struct Source {
  std::string sql;  // fit to follow FROM
  std::vector<render::Column> columns;

  // Throws, naming the columns that there are, unless one has this name. Case is ignored, as in
  // SQL.
  const render::Column& Find(const std::string& name) const;
};

// Files or globs of one kind, which the first name's extension tells: Parquet, JSON, or else CSV.
// A pipe is read at once, into a temporary table that the next pipe replaces.
Source OpenFiles(engine::Session& session, const std::vector<std::string>& paths);

}  // namespace lakelet::table
