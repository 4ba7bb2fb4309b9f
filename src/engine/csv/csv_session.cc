#include "engine/csv/csv_session.h"

#include <duckdb/parser/statement/copy_statement.hpp>

#include <algorithm>

#include "base/error.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

using duckdb::ExceptionType;

constexpr size_t kRememberedRelations = 16;

// A failure ends a transaction that the user began, and cannot take back files or a pipe's output.
bool CanRunAgain(duckdb::ClientContext& context, const duckdb::SQLStatement& statement) {
  if (!context.transaction.IsAutoCommit()) return false;
  if (statement.type != duckdb::StatementType::COPY_STATEMENT) return true;
  const duckdb::CopyInfo& copy = *statement.Cast<duckdb::CopyStatement>().info;
  const auto writes_several_files = [](const auto& option) {
    const duckdb::Identifier& name = option.first;
    return name == "partition_by" || name == "per_thread_output" || name == "file_size_bytes" ||
           name.EndsWith("_per_file");
  };
  return copy.is_from || (!copy.file_path.empty() && !copy.file_path.starts_with("/dev/") &&
                          !storage::IsPipe(copy.file_path) &&
                          std::none_of(copy.parsed_options.begin(), copy.parsed_options.end(),
                                       writes_several_files));
}

// Such as comparing a column that was taken for numbers with 'B12'.
bool MayComeOfAWrongType(const duckdb::ErrorData& error) {
  if (error.Type() != ExceptionType::BINDER) {
    return error.Type() == ExceptionType::CONVERSION || error.Type() == ExceptionType::OUT_OF_RANGE;
  }
  const auto subtype = error.ExtraInfo().find("error_subtype");
  return (subtype != error.ExtraInfo().end() && subtype->second == "NO_MATCHING_FUNCTION") ||
         error.RawMessage().find(" type") != std::string::npos;
}

bool AreSameFiles(const std::vector<csv::Source>& left, const std::vector<csv::Source>& right) {
  return std::ranges::equal(left, right, [](const csv::Source& a, const csv::Source& b) {
    return a.path == b.path && a.version == b.version && a.pipe == b.pipe;
  });
}

std::vector<std::string> PatternsOf(const duckdb::Value& paths) {
  const bool is_list = paths.type().id() == duckdb::LogicalTypeId::LIST && !paths.IsNull();
  std::vector<std::string> patterns;
  for (const duckdb::Value& path :
       is_list ? duckdb::ListValue::GetChildren(paths) : duckdb::vector<duckdb::Value>{paths}) {
    if (path.IsNull() || path.type().id() != duckdb::LogicalTypeId::VARCHAR) {
      throw Error(ErrorKind::kUsage, "A CSV file is named by its path, not by {}",
                  path.ToSQLString());
    }
    patterns.push_back(duckdb::StringValue::Get(path));
  }
  if (patterns.empty()) throw Error(ErrorKind::kUsage, "The list of CSV files is empty");
  return patterns;
}

}  // namespace

CsvSession& CsvSession::Of(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<CsvSession>("lakelet_csv");
}

duckdb::ErrorData CsvSession::RunUntilTypesHold(duckdb::ClientContext& context,
                                                const duckdb::SQLStatement& statement,
                                                const std::function<duckdb::ErrorData()>& attempt) {
  bound_.clear();
  has_accepted_ = false;
  can_run_again_ = CanRunAgain(context, statement);
  duckdb::ErrorData error = attempt();
  while (error.HasError() && !has_accepted_ && SettleAfter(context, error)) error = attempt();
  can_run_again_ = has_accepted_ = false;
  for (const auto& [key, relation] : bound_) {
    // A name or a type that is not as the user expects may be why the statement failed.
    if (error.HasError() && error.Type() == ExceptionType::BINDER) {
      for (const std::string& notice : relation->Table().FirstNotices())
        SessionState::Of(context).Notify(notice);
    }
    if (!error.HasError() || MayComeOfAWrongType(error))
      relation->TellDoubts(context, error.HasError());
  }
  return error;
}

bool CsvSession::SettleAfter(duckdb::ClientContext& context, const duckdb::ErrorData& error) {
  bool run_again = false;
  for (const auto& [key, relation] : bound_) {
    const bool contradicted = relation->WasContradicted();
    if (!relation->HasGuesses() || (!contradicted && !MayComeOfAWrongType(error))) continue;
    run_again |= relation->Settle(context) || contradicted;
    if (settled_.size() >= kRememberedRelations) settled_.clear();
    settled_[key] = relation;
  }
  return run_again;
}

void CsvSession::ForgetNamedPipes() {
  bound_.clear();
  std::erase_if(pipes_, [](const auto& pipe) { return !pipe.first.starts_with("/dev/"); });
}

std::shared_ptr<CsvRelation> CsvSession::Bind(duckdb::ClientContext& context,
                                              const duckdb::Value& paths,
                                              const duckdb::named_argument_map_t& arguments) {
  std::string key = paths.ToSQLString();
  for (const auto& [name, value] : arguments) key += ", " + name + "=" + value.ToSQLString();
  CsvReadOptions options = CsvReadOptions::Parse(context, arguments);
  std::vector<csv::Source> sources = FindSources(context, paths);

  std::shared_ptr<CsvRelation> relation;
  for (const auto* known : {&bound_, &settled_}) {
    const auto found = known->find(key);
    if (found == known->end()) continue;
    // Files that keep growing must not keep a statement running again for ever.
    const bool is_this_statement = known == &bound_ && can_run_again_;
    if (is_this_statement || AreSameFiles(found->second->Table().Sources(), sources)) {
      relation = found->second;
      break;
    }
  }
  if (!relation)
    relation = std::make_shared<CsvRelation>(context, std::move(sources), std::move(options));
  if (relation->HasGuesses() && (!can_run_again_ || relation->Options().settle_first ||
                                 relation->Table().HasOpenConventions())) {
    relation->Settle(context);
  }
  if (relation->HasGuesses()) SessionState::Of(context).HoldResult();
  if (!bound_.contains(key)) relation->BeginStatement();
  return bound_[key] = relation;
}

std::vector<csv::Source> CsvSession::FindSources(duckdb::ClientContext& context,
                                                 const duckdb::Value& paths) {
  duckdb::FileSystem& files = duckdb::FileSystem::GetFileSystem(context);
  std::vector<csv::Source> sources;
  for (const std::string& pattern : PatternsOf(paths)) {
    if (pattern.find("://") != std::string::npos && !pattern.starts_with("file://")) {
      throw Error(ErrorKind::kUnsupported, "'{}' is not a local file. Download it first", pattern);
    }
    // DuckDB's search also applies the session's limits on which files may be read.
    std::vector<std::string> found;
    for (const duckdb::OpenFileInfo& file :
         files.GlobFiles(pattern, duckdb::FileGlobOptions::ALLOW_EMPTY)) {
      found.push_back(files.ExpandPath(file.path));
    }
    if (found.empty() && duckdb::FileSystem::HasGlob(pattern)) {
      throw Error(ErrorKind::kNotFound, "No file matches '{}'", pattern);
    }
    if (found.empty()) found.push_back(pattern);
    std::ranges::sort(found);
    for (const std::string& path : found) {
      csv::Source& source = sources.emplace_back(csv::Source{.path = path});
      if (!storage::IsPipe(path)) {
        source.version = storage::LocalStorage().Open(path)->Version();
        continue;
      }
      std::shared_ptr<storage::Spool>& pipe = pipes_[path];
      if (!pipe) {
        const SessionState& session = SessionState::Of(context);
        pipe = std::make_shared<storage::Spool>(path, session.Options().temp_dir,
                                                [&session] { session.ThrowIfInterrupted(); });
      }
      source.pipe = pipe;
    }
  }
  return sources;
}

std::vector<const CsvRelation*> CsvSession::Guessed() const {
  std::vector<const CsvRelation*> guessed;
  for (const auto& [key, relation] : bound_) {
    if (relation->HasGuesses() && !has_accepted_) guessed.push_back(relation.get());
  }
  return guessed;
}

}  // namespace lakelet::engine
