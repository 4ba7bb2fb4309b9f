#pragma once

#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/parsed_data/drop_info.hpp>
#include <duckdb/parser/query_node/delete_query_node.hpp>
#include <duckdb/parser/query_node/update_query_node.hpp>
#include <duckdb/parser/statement/copy_statement.hpp>
#include <optional>

#include "delta/transaction.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/query.h"
#include "engine/dialect/commands.h"

// A function for each statement that Lakelet runs itself, on the target that its name resolved to.
// None changes its arguments, since a statement that loses a race is run again.
namespace lakelet::engine {

class TableWriter;

struct Outcome {
  std::optional<int64_t> changed_rows;
  std::optional<Rows> rows;
};

// One row of whole numbers.
Outcome Figures(const std::vector<std::pair<std::string, int64_t>>& figures);

// The same, for figures that also go in the history: each with its column and its metric.
Outcome Figures(delta::Operation& operation,
                std::initializer_list<std::tuple<int64_t, const char*, const char*>> figures);

Outcome Run(const Queries& queries, const Target& target, const command::Insert& insert);
Outcome Run(const Queries& queries, const Target& target, const duckdb::CopyStatement& copy);
Outcome Run(const Queries& queries, const Target& target, const duckdb::DeleteQueryNode& removal,
            bool truncate);
Outcome Run(const Queries& queries, const Target& target, const duckdb::UpdateQueryNode& update);
Outcome Run(const Queries& queries, const Target& target, const command::Merge& merge);
Outcome Run(const Queries& queries, const Target& target, const command::CopyInto& copy);
Outcome Run(const Queries& queries, const Target& target, const command::CreateTable& create);
Outcome Run(const Queries& queries, const Target& target, const command::AlterTable& alter);
Outcome Run(const Queries& queries, const Target& target, const command::Restore& restore);
Outcome Run(const Queries& queries, const Target& target, const command::Optimize& optimize);
Outcome Run(const Queries& queries, const Target& target, const command::Vacuum& vacuum);
Outcome Run(const Queries& queries, const Target& target, const command::Fsck& fsck);
Outcome Run(const Queries& queries, const Target& target, const command::Convert& convert);
Outcome Run(const Queries& queries, const Target& target, const command::Undrop& undrop);
Outcome Run(const Queries& queries, const Target& target, const duckdb::CreateViewInfo& view);
Outcome Run(const Queries& queries, const Target& target, const duckdb::DropInfo& drop);
Outcome Run(const Queries& queries, const command::CreateNamespace& create);
Outcome Run(const Queries& queries, const command::DropNamespace& drop);
Outcome Run(const Queries& queries, const command::Volume& volume);
Outcome Run(const Queries& queries, const command::ListFiles& list);
Outcome Run(const Queries& queries, const command::Grants& grants);

// DuckDB's own would open the log of every table, to give only its name.
Outcome ShowTables(ClientContext& context);

// Nothing if the name is that of one of DuckDB's own databases.
std::optional<Outcome> Run(const Queries& queries, const command::Use& use);

// Calls `write` for the table at a target. If the target is a name that is still free, the table
// is new, at `location` or else in the home folder, and gets the name once `write` has committed.
Outcome WriteOrCreate(const Queries& queries, const Target& target,
                      const std::optional<std::string>& location,
                      const std::function<Outcome(const std::shared_ptr<delta::Table>&)>& write);

delta::SnapshotPtr SnapshotAsOf(const Queries& queries, delta::Table& table,
                                const command::AsOf& as_of);

// The field for a column as it was declared.
delta::Field FieldOf(const Queries& queries, const command::Column& column);

// Throws unless the table's defaults, generated columns and constraints can be evaluated.
void CheckExpressions(const Queries& queries, const delta::Definition& table);

// Returns the name that the constraint was given.
std::string AddConstraint(delta::Definition& table, const command::Check& check);

// Stages the clustering columns of a table whose definition is staged.
void SetClustering(TableWriter& writer, const std::vector<command::Name>& columns);

}  // namespace lakelet::engine
