#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "csv/table.h"
#include "engine/csv/read_options.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

struct CsvColumn {
  std::string name;
  duckdb::LogicalType type;
  // How the scanner decodes it. Text, for a declared type that only DuckDB can read.
  csv::ColumnType decode_as;
  bool is_declared = false;
  bool is_never_null = false;
  // For a column that comes from the path and not the text: its value for each source.
  std::vector<duckdb::Value> by_source;
};

// CSV files as SQL sees them: the columns of the table, then those that come from the paths. It
// does not change while a statement runs, except to be contradicted.
class CsvRelation {
 public:
  CsvRelation(duckdb::ClientContext& context, std::vector<csv::Source> sources,
              CsvReadOptions options);

  const csv::Table& Table() const { return table_; }
  const CsvReadOptions& Options() const { return options_; }

  // The last is the file name, which `SELECT *` leaves out.
  const std::vector<CsvColumn>& Columns() const { return columns_; }
  size_t HiddenFilename() const { return columns_.size() - 1; }

  // Whether a row not yet seen could change the type of a column, or of any column.
  bool IsGuess(size_t column) const;
  bool HasGuesses() const;

  // Whether `ignore_errors` could leave a row out for its value in this column.
  bool CanRejectRows(size_t column) const;

  // Reads every row, so that no type is a guess. Returns whether any changed.
  bool Settle(duckdb::ClientContext& context);

  // The user hears of a doubt about a column's type when the column is read. While the type is a
  // guess, that waits for `TellDoubts`, since the scan may settle it.
  void BeginStatement();
  void NoteRead(duckdb::ClientContext& context, size_t column) const;
  void TellDoubts(duckdb::ClientContext& context, bool of_every_column) const;

  // Ends the statement, because a guess is wrong or cannot be checked by the scan.
  [[noreturn]] void Contradict() const;
  bool WasContradicted() const { return contradicted_; }

 private:
  void DeclareTypes();
  void AddPathColumns(duckdb::ClientContext& context);
  bool AdoptEvidence();
  void TellDoubt(duckdb::ClientContext& context, size_t column) const;
  CsvColumn* Find(const std::string& name);

  CsvReadOptions options_;
  csv::Table table_;
  std::vector<CsvColumn> columns_;
  mutable std::atomic<bool> contradicted_ = false;

  mutable std::mutex doubts_mutex_;
  mutable std::set<size_t> read_guesses_;  // these two are for the present statement
  mutable std::set<size_t> told_;
};

// Throws if the statement has been cancelled.
void CheckCancelled(duckdb::ClientContext& context);

}  // namespace lakelet::engine
