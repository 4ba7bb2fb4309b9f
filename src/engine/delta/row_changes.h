#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/delta/table_writer.h"

namespace lakelet::engine {

// One thing that UPDATE, DELETE or MERGE does to the rows that meet a condition.
struct Clause {
  enum class Action : uint8_t { kNothing, kDelete, kUpdate, kInsert };

  Action action = Action::kNothing;
  Expr condition;  // null for all rows
  Exprs values;    // for each column of the table; null where RowBuilder supplies it
};

// UPDATE, DELETE and MERGE are all one query over the target, alone or joined, in which the first
// clause whose condition holds decides what becomes of each row.
struct RowChanges {
  std::string alias;  // of TableWriter::TargetRelation, somewhere in `from`
  Relation from;
  Expr where;
  std::vector<Clause> clauses;
  bool allow_repeats = false;  // whether a row may be deleted more than once
  Expr source_rows;            // optional: the number of rows in the source, or null
  const duckdb::QueryNode* statement = nullptr;  // optional: its WITH clause applies
};

struct ChangeCounts {
  std::vector<int64_t> by_clause;
  int64_t source_rows = 0;
};

ChangeCounts ApplyChanges(TableWriter& writer, RowChanges changes);

}  // namespace lakelet::engine
