#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "csv/evidence.h"
#include "csv/input.h"
#include "csv/layout.h"
#include "csv/options.h"

namespace lakelet::csv {

struct Column {
  std::string name;
  Evidence evidence;
  ColumnLook look;  // in the first file that has the column
};

// One or more files seen as a table. Files with a header line up by name, and others by position.
class Table {
 public:
  // Detects the layout, and guesses the types from samples.
  Table(std::vector<Source> sources, Options options);

  const std::vector<Source>& Sources() const { return sources_; }
  const Options& GetOptions() const { return options_; }
  const std::vector<Column>& Columns() const { return columns_; }
  const Layout& FirstLayout() const { return first_layout_; }
  const Conventions& GetConventions() const { return conventions_; }
  uint64_t EstimatedRows() const;
  // How many lines stand under the first file's table, as far as its sample shows.
  size_t FirstEndingLines() const { return first_ending_lines_; }

  ColumnType TypeOf(size_t column) const { return columns_[column].evidence.Type(conventions_); }
  // How a column's values seem to be written, for reading them as a type that the user chose.
  ColumnType SpellingOf(size_t column) const;
  // What a user who reads the column should hear about its type.
  std::optional<std::string> DoubtAbout(size_t column) const;
  // That, or else how the column is written, if not in the plainest way.
  std::optional<std::string> ExplainType(size_t column) const;
  // What a scan would say of the first file's layout, for a statement that fails before one starts.
  std::vector<std::string> FirstNotices() const;
  // Whether one column's type could hang on a value in another, which a query may not read.
  bool HasOpenConventions() const;

  // Whether the evidence covers every row, so that the types are no longer guesses.
  bool IsSettled() const { return settled_; }
  // Takes evidence from every row, one for each column.
  void Settle(const std::vector<Evidence>& evidence);

  // Says that nothing need be found out about the type of a column.
  void IgnoreType(size_t column);

  // The layout of one of the files.
  Layout LayoutOf(const Input& input) const;

  // For each column of the table, where it is in a file. Throws if the file lacks one that it must
  // have, or has one that would be lost.
  std::vector<std::optional<size_t>> Place(const Layout& layout, const std::string& path) const;

 private:
  void AddColumns(const Layout& layout);
  void NoteWriters(const std::vector<Layout>& layouts);
  void CountVotes();

  std::vector<Source> sources_;
  Options options_;
  Layout first_layout_;
  std::string first_path_;  // of the first file that is not empty
  bool first_is_sheet_ = false;
  std::vector<Column> columns_;
  std::unordered_map<std::string, size_t> column_by_name_;
  Conventions fixed_conventions_;  // from the options, the layouts and the ignored columns
  Conventions conventions_;
  size_t first_ending_lines_ = 0;
  bool settled_ = false;
  double rows_per_byte_ = 0;
};

}  // namespace lakelet::csv
