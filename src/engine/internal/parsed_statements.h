#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// A session's recent statements in the `duckdb` dialect, since programs repeat them and parsing is
// a fifth of a short one's time.
class ParsedStatements {
 public:
  // Null if the text is not known.
  duckdb::unique_ptr<duckdb::SQLStatement> CopyOf(std::string_view sql) const {
    const auto found = by_text_.find(sql);
    return found == by_text_.end() ? nullptr : found->second->Copy();
  }

  // Any but a query or a change of rows might change how text is parsed, and all are forgotten.
  void Note(std::string_view sql, const duckdb::SQLStatement& statement) {
    using enum duckdb::StatementType;
    const duckdb::StatementType type = statement.type;
    const bool is_plain = type == SELECT_STATEMENT || type == INSERT_STATEMENT ||
                          type == UPDATE_STATEMENT || type == DELETE_STATEMENT;
    if (!is_plain || by_text_.size() >= kMostStatements) Forget();
    if (is_plain && sql.size() <= kLongestText) by_text_.emplace(sql, statement.Copy());
  }

  void Forget() { by_text_.clear(); }

 private:
  static constexpr size_t kMostStatements = 64;
  static constexpr size_t kLongestText = 2000;

  std::map<std::string, duckdb::unique_ptr<duckdb::SQLStatement>, std::less<>> by_text_;
};

}  // namespace lakelet::engine
