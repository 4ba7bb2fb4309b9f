#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/internal/duckdb.h"

// The `duckdb` dialect: DuckDB's grammar, with Delta's statements and time travel added.
namespace lakelet::engine {

void RegisterDialects(duckdb::DatabaseInstance& database);

// Whether a text has a word that one of the additions needs. Compiling a grammar takes
// milliseconds, and DuckDB's own gives the same trees for any other text.
bool MayNeedAdditions(std::string_view sql);

// While it exists, and if `wanted`, the session parses with the additions. At other times it must
// not, because DuckDB reads the names of types by parsing a CREATE TABLE of its own making.
class WithAdditions {
 public:
  WithAdditions(duckdb::ClientContext& context, bool wanted);
  WithAdditions(const WithAdditions&) = delete;
  WithAdditions& operator=(const WithAdditions&) = delete;
  ~WithAdditions();

 private:
  duckdb::ClientContext& context_;
  std::optional<std::string> before_;
};

// Parses one statement, with the additions.
duckdb::unique_ptr<duckdb::SQLStatement> ParseOne(duckdb::ClientContext& context,
                                                  const std::string& sql);

// Parses a statement about a table of DuckDB's own, whose queries may still read Delta's.
duckdb::unique_ptr<duckdb::SQLStatement> ParseForDuckDb(duckdb::ClientContext& context,
                                                        const std::string& sql);

}  // namespace lakelet::engine
