// The parts of Session that help with SQL as it is being typed.

#include <duckdb/parser/parser.hpp>

#include "engine/databricks/dialect.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"
#include "engine/session.h"

namespace lakelet::engine {

bool Session::EndsStatement(std::string_view sql) const {
  if (SessionState::Of(ContextOf(*impl_)).SqlDialect() == Dialect::kDatabricks) {
    return EndsDatabricksStatement(sql);
  }
  const auto tokens = Translated([&] { return duckdb::Parser::Tokenize(std::string(sql)); });
  bool ends = false;
  for (const auto& token : tokens) {
    const bool comment = token.type == duckdb::SimplifiedTokenType::SIMPLIFIED_TOKEN_COMMENT;
    if (token.start < sql.size() && !comment) ends = sql[token.start] == ';';
  }
  return ends;
}

std::vector<Session::Completion> Session::Complete(std::string_view sql) {
  Result result = Execute("SELECT suggestion_start, suggestion FROM sql_auto_complete(?)",
                          {{.value = std::string(sql)}});
  std::vector<Completion> completions;
  for (const Result::TextRow& row : result.ReadAll()) {
    completions.push_back({.start = std::stoul(row[0].value_or("0")), .text = row[1].value_or("")});
  }
  return completions;
}

}  // namespace lakelet::engine
