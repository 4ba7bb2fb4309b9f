#include "engine/internal/script.h"

#include <algorithm>
#include <duckdb/parser/parser.hpp>

#include "engine/dialect/dialect.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {

Script::Script(duckdb::ClientContext& context, std::string_view sql)
    : context_(context),
      sql_(Translated([&] { return duckdb::Parser::NormalizeSQLString(std::string(sql)); })),
      statements_(context.IterateStatements(sql_)),
      needs_additions_(MayNeedAdditions(sql_)) {}

duckdb::unique_ptr<duckdb::SQLStatement> Script::Next() {
  const WithAdditions grammar(context_, needs_additions_);
  try {
    if (!statements_.Peek()) return nullptr;
    auto statement = statements_.GetStatementForExecution();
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
