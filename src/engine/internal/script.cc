#include "engine/internal/script.h"

#include <algorithm>
#include <duckdb/parser/parser.hpp>

#include "engine/csv/csv_session.h"
#include "engine/dialect/dialect.h"
#include "engine/internal/errors.h"
#include "engine/internal/nesting.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {

bool Script::Advance() {
  if (SessionState::Of(context_).SqlDialect() == Dialect::kDatabricks) {
    statements_.reset();
    const std::optional<StatementRange> range = FindDatabricksStatement(sql_, end_);
    if (range) {
      start_ = range->start;
      end_ = range->end;
    }
    return range.has_value();
  }
  if (!statements_) {
    const std::string rest =
        Translated([&] { return duckdb::Parser::NormalizeSQLString(sql_.substr(end_)); });
    Translated([&] { CheckNesting(rest); });
    sql_.replace(end_, std::string::npos, rest);
    statements_.emplace(context_.IterateStatements(rest));
    needs_additions_ = MayNeedAdditions(rest);
  }
  parsed_ = NextOfDuckDb();
  return parsed_ != nullptr;
}

bool Script::HasMore() {
  return statements_ ? statements_->HasMore() : FindDatabricksStatement(sql_, end_).has_value();
}

duckdb::unique_ptr<duckdb::SQLStatement> Script::Take(const TypedParameters& parameters) {
  CsvSession::Of(context_).ForgetNamedPipes();  // reading a statement can bind parts of it
  if (statements_) return std::move(parsed_);
  return ReadDatabricksStatement(context_, std::string_view(sql_).substr(start_, end_ - start_),
                                 parameters);
}

duckdb::unique_ptr<duckdb::SQLStatement> Script::NextOfDuckDb() {
  const WithAdditions grammar(context_, needs_additions_);
  try {
    if (!statements_->Peek()) return nullptr;
    auto statement = statements_->GetStatementForExecution();
    const std::string& text = statement->query;
    start_ = std::min(sql_.find(text, end_), sql_.size());
    end_ = start_ + text.size();
    if (start_ == 0) return statement;

    // DuckDB counts places from the start of the script, but shows them in the statement's own
    // text. Parsed alone, the statement gets errors that point at the right word.
    duckdb::StatementIterator alone = context_.IterateStatements(text);
    return alone.Peek() ? alone.GetStatementForExecution() : std::move(statement);
  } catch (const std::exception& exception) {
    duckdb::ErrorData error(exception);
    context_.ProcessError(error, sql_);
    throw FromDuckDb(error);
  }
}

size_t Script::Line() const {
  return 1 + std::ranges::count(std::string_view(sql_).substr(0, start_), '\n');
}

}  // namespace lakelet::engine
