#include "engine/csv/relation.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "csv/scan.h"
#include "engine/csv/path_columns.h"
#include "engine/csv/sql_types.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {

void CheckCancelled(duckdb::ClientContext& context) {
  if (context.IsInterrupted()) throw Error(ErrorKind::kInterrupted, "Interrupted");
}

CsvRelation::CsvRelation(duckdb::ClientContext& context, std::vector<csv::Source> sources,
                         CsvReadOptions options)
    : options_(std::move(options)), table_(std::move(sources), options_.csv) {
  for (const csv::Column& column : table_.Columns()) columns_.push_back({.name = column.name});
  AddPathColumns(context);
  DeclareTypes();
  AdoptEvidence();
  columns_.push_back(FilenameColumn(table_.Sources(), "filename"));
}

CsvColumn* CsvRelation::Find(const std::string& name) {
  const auto found = std::ranges::find_if(columns_, [&](const CsvColumn& each) {
    return duckdb::StringUtil::CIEquals(each.name, name);
  });
  return found == columns_.end() ? nullptr : &*found;
}

void CsvRelation::AddPathColumns(duckdb::ClientContext& context) {
  if (const std::string& name = options_.filename_column; !name.empty()) {
    if (Find(name) != nullptr) {
      throw Error(ErrorKind::kUsage,
                  "'{}' already has a column \"{}\". Choose another name, as in filename='path'",
                  table_.Sources()[0].path, name);
    }
    columns_.push_back(FilenameColumn(table_.Sources(), name));
  }
  // Where the files have the column too, theirs is the one that is read.
  for (CsvColumn& column : HiveColumns(context, table_.Sources(), options_)) {
    if (Find(column.name) == nullptr) columns_.push_back(std::move(column));
  }
}

void CsvRelation::DeclareTypes() {
  const size_t width = table_.Columns().size();
  const std::string& path = table_.Sources()[0].path;
  const auto named = [&](const std::string& name, std::string_view option) -> CsvColumn& {
    CsvColumn* column = Find(name);
    if (column != nullptr && column->by_source.empty()) return *column;
    std::vector<std::string> names;
    for (const csv::Column& each : table_.Columns()) names.push_back(each.name);
    throw Error(ErrorKind::kUsage, "The option {} names \"{}\", but the columns of '{}' are: {}",
                option, name, path, fmt::join(names, ", "));
  };
  if (options_.types_by_position.size() > width) {
    throw Error(ErrorKind::kUsage, "'{}' has {} columns, but {} types were given for them", path,
                width, options_.types_by_position.size());
  }
  for (size_t index = 0; index < width; ++index) {
    if (options_.all_varchar) columns_[index].type = duckdb::LogicalType::VARCHAR;
    if (index < options_.types_by_position.size())
      columns_[index].type = options_.types_by_position[index];
  }
  for (const auto& [name, type] : options_.types_by_name) named(name, "types").type = type;
  for (const std::string& name : options_.never_null) {
    named(name, "force_not_null").is_never_null = true;
  }
  for (size_t index = 0; index < width; ++index) {
    CsvColumn& column = columns_[index];
    column.is_declared = column.type.id() != duckdb::LogicalTypeId::INVALID;
    if (!column.is_declared) continue;
    column.decode_as = DecodingOf(column.type, table_.SpellingOf(index));
    table_.IgnoreType(index);
  }
}

bool CsvRelation::AdoptEvidence() {
  bool changed = false;
  for (size_t index = 0; index < table_.Columns().size(); ++index) {
    CsvColumn& column = columns_[index];
    if (column.is_declared) continue;
    column.decode_as = table_.TypeOf(index);
    const duckdb::LogicalType before = std::exchange(column.type, SqlTypeOf(column.decode_as));
    changed |= before != column.type;
  }
  return changed;
}

bool CsvRelation::IsGuess(size_t column) const {
  return !table_.IsSettled() && column < table_.Columns().size() &&
         !table_.Columns()[column].evidence.IsSurelyText();
}

bool CsvRelation::HasGuesses() const {
  for (size_t column = 0; column < table_.Columns().size(); ++column) {
    if (IsGuess(column)) return true;
  }
  return false;
}

bool CsvRelation::CanRejectRows(size_t column) const {
  const CsvColumn& each = columns_[column];
  return options_.csv.ignore_errors && each.is_declared && each.by_source.empty() &&
         each.type != duckdb::LogicalType::VARCHAR;
}

bool CsvRelation::Settle(duckdb::ClientContext& context) {
  // No statement may be running, and then DuckDB's own flag says nothing.
  const SessionState& session = SessionState::Of(context);
  table_.Settle(csv::GatherEvidence(table_, [&] { session.ThrowIfInterrupted(); }));
  contradicted_ = false;
  return AdoptEvidence();
}

void CsvRelation::BeginStatement() {
  const std::scoped_lock lock(doubts_mutex_);
  read_guesses_.clear();
  told_.clear();
}

void CsvRelation::NoteRead(duckdb::ClientContext& context, size_t column) const {
  const std::scoped_lock lock(doubts_mutex_);
  if (IsGuess(column)) {
    read_guesses_.insert(column);
  } else if (column < table_.Columns().size()) {
    TellDoubt(context, column);
  }
}

void CsvRelation::TellDoubts(duckdb::ClientContext& context, bool of_every_column) const {
  const std::scoped_lock lock(doubts_mutex_);
  for (size_t column = 0; column < table_.Columns().size(); ++column) {
    if (of_every_column || read_guesses_.contains(column)) TellDoubt(context, column);
  }
}

void CsvRelation::TellDoubt(duckdb::ClientContext& context, size_t column) const {
  constexpr size_t kMostTold = 5;
  if (told_.size() > kMostTold) return;
  const std::optional<std::string> doubt = table_.DoubtAbout(column);
  if (!doubt || !told_.insert(column).second) return;
  const std::vector<csv::Source>& sources = table_.Sources();
  SessionState::Of(context).Notify(fmt::format(
      "'{}'{}: {}", sources[0].path, sources.size() > 1 ? " and the files with it" : "",
      told_.size() > kMostTold ? "more columns are doubtful. lakelet inspect lists them" : *doubt));
}

void CsvRelation::Contradict() const {
  contradicted_ = true;
  throw Error(ErrorKind::kInvalidData,
              "The types guessed for '{}' may not hold for all of it. Pass sample_size=-1",
              table_.Sources()[0].path);
}

}  // namespace lakelet::engine
