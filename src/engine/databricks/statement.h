#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/databricks/translator.h"
#include "spark/syntax/parser.h"

namespace lakelet::engine {

using SqlStatement = duckdb::unique_ptr<duckdb::SQLStatement>;

// One statement of the dialect, as it is being read. A function that reads a family of statements
// returns nothing, and takes no token, if this is none of them. It returns null for a statement
// that it has carried out, and else what is left for the engine to run.
struct DatabricksStatement {
  ClientContext& context;
  std::string_view sql;
  const spark::Tokens& tokens;
  spark::ParameterSource parameters;
  spark::Parser parser;
  Translator translator;

  // The text from a token up to the parser's place, or up to `end`. It has names in the place of
  // IDENTIFIER(...), so that it can be stored.
  std::string TextFrom(size_t first) const { return Text(first, parser.Position()); }
  std::string Text(size_t first, size_t end) const;
};

// definitions.cc: views and functions.
std::optional<SqlStatement> ReadDefinition(DatabricksStatement& statement);

// settings.cc: SET, RESET and variables.
std::optional<SqlStatement> ReadSetting(DatabricksStatement& statement);

// listings.cc: SHOW and DESCRIBE.
std::optional<SqlStatement> ReadListing(DatabricksStatement& statement);

// grammar.cc: all that the two dialects share, in DuckDB's grammar with Spark's expressions.
SqlStatement ReadShared(DatabricksStatement& statement);
void RegisterDatabricksGrammar(duckdb::DatabaseInstance& database);

SqlStatement Selecting(Query query);

// The name of a catalog's entry in full.
std::vector<std::string> InCurrentSchema(ClientContext& context, std::vector<std::string> parts);

}  // namespace lakelet::engine
