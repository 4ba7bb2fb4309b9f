#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "delta/definition.h"
#include "engine/delta/query.h"

namespace lakelet::engine {

// Hands out the values of a table's identity columns to any number of threads.
class Identities {
 public:
  // Fills `out` with values that the column has never had.
  void Fill(const delta::Field& column, duckdb::Vector& out, idx_t count);

  // Moves the marks past all that was handed out.
  void Record(delta::Definition& table) const;
  bool Unused() const { return marks_.empty(); }

 private:
  std::mutex mutex_;
  std::map<std::string, int64_t> marks_;
};

// Where the values of a table's columns are among those of a query.
struct RowMapping {
  std::vector<std::optional<size_t>> sources;  // nothing: its default, generated or identity value
  bool exact = false;                          // a cast that changes a value is an error
  const duckdb::ParsedExpression* replace_where = nullptr;  // every row must meet it
};

// Turns a query's rows into a table's: casts them, fills in what is missing, and enforces NOT NULL,
// constraints and generation expressions. Make it inside a query.
class RowBuilder {
 public:
  RowBuilder(ClientContext& context, const delta::Definition& table, const Columns& input,
             const RowMapping& mapping, Identities& identities);

  // A function for one thread. The chunk that it gives is good until it is called again.
  std::function<DataChunk&(DataChunk&)> NewLocal() const;

 private:
  using Bound = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

  // Conditions that every row must meet, each with its error and the columns to show in it.
  struct Checks {
    Bound conditions;
    std::vector<std::pair<std::string, std::vector<size_t>>> errors;
    Columns columns;
  };
  struct Local;

  void AddCheck(Checks& checks, Expr condition, std::string error);
  void AddColumn(size_t index, const Columns& input, const RowMapping& mapping);
  void AddFieldChecks(const delta::Field& field, delta::ColumnPath path);

  ClientContext& context_;
  const delta::Definition& table_;
  Identities& identities_;
  std::vector<size_t> identity_columns_;
  Checks before_;  // on the query's rows
  Bound given_;
  Bound generated_;
  Checks after_;  // on the table's
};

// Binds an expression over columns, to be executed on chunks of them. Call it inside a query.
duckdb::unique_ptr<duckdb::Expression> BindOver(ClientContext& context, const Columns& columns,
                                                Expr expression, const LogicalType& type);

Columns ColumnsOf(const delta::Type& schema);

}  // namespace lakelet::engine
