#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/csv/relation.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// What a session knows about the CSV files that it reads.
//
// Types are guessed from samples, and the scan checks each value. When one does not fit, the
// statement fails before any row has reached the user, the types are settled, and it runs again.
class CsvSession : public duckdb::ClientContextState {
 public:
  static CsvSession& Of(duckdb::ClientContext& context);

  // Runs `attempt`, which submits `statement`, as often as it takes to get the types right. It
  // returns the statement's error, if any. So does this, for the last attempt.
  duckdb::ErrorData RunUntilTypesHold(duckdb::ClientContext& context,
                                      const duckdb::SQLStatement& statement,
                                      const std::function<duckdb::ErrorData()>& attempt);

  // The relation for a path, a glob or a list of them. Within a statement, the same arguments give
  // the same relation.
  std::shared_ptr<CsvRelation> Bind(duckdb::ClientContext& context, const duckdb::Value& paths,
                                    const duckdb::named_argument_map_t& arguments);

  // Called between statements. A named pipe has a new content for each, unlike standard input.
  void ForgetNamedPipes();

  // The statement has done its work, and must not be run again for the query that reports on it.
  void AcceptGuesses() { has_accepted_ = true; }

  // Those that the statement has bound, and that have guesses still in question.
  std::vector<const CsvRelation*> Guessed() const;

 private:
  std::vector<csv::Source> FindSources(duckdb::ClientContext& context, const duckdb::Value& paths);
  bool SettleAfter(duckdb::ClientContext& context, const duckdb::ErrorData& error);

  bool can_run_again_ = false;
  bool has_accepted_ = false;
  std::map<std::string, std::shared_ptr<CsvRelation>> bound_;  // by arguments, for the statement
  std::map<std::string, std::shared_ptr<CsvRelation>>
      settled_;  // by arguments, at the cost of a pass
  std::map<std::string, std::shared_ptr<storage::Spool>> pipes_;
};

}  // namespace lakelet::engine
