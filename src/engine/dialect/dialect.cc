#include "engine/dialect/dialect.h"

#include <fmt/ranges.h>

#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/peg/dialect_extension.hpp>
#include <duckdb/parser/tableref/at_clause.hpp>

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

constexpr const char* kDialectName = "lakelet_duckdb";
constexpr const char* kQueriesDialectName = "lakelet_duckdb_queries";

// Every addition to the grammar has one of these words.
constexpr auto kTriggers = std::to_array<std::string_view>({"alter",     "comment",
                                                            "convert",   "create",
                                                            "default",   "detail",
                                                            "drop",      "fileformat",
                                                            "fsck",      "grant",
                                                            "history",   "list",
                                                            "merge",     "of",
                                                            "optimize",  "overwrite",
                                                            "partition", "partitionoverwritemode",
                                                            "reorg",     "replace",
                                                            "restore",   "retentiondurationcheck",
                                                            "revoke",    "show",
                                                            "table",     "undrop",
                                                            "update",    "use",
                                                            "vacuum",    "volume"});

// How much of the text is an opening, such as CREATE TEMP TABLE, that no addition has.
size_t PlainOpening(std::string_view sql) {
  constexpr auto kOpenings =
      std::to_array<std::string_view>({"create temp ", "create temporary ",
                                       "create or replace temp ", "create or replace temporary "});
  size_t size = std::min(sql.find_first_not_of(" \t\r\n"), sql.size());
  const auto take = [&](std::string_view words) {
    const bool is_next =
        duckdb::StringUtil::Lower(std::string(sql.substr(size, words.size()))) == words;
    if (is_next) size += words.size();
    return is_next;
  };
  if (std::ranges::any_of(kOpenings, take)) take("table ");
  return size;
}

Relation TimeTravel(const Syntax& syntax) {
  auto table = make_uniq<duckdb::BaseTableRef>();
  table->SetQualifiedName(NameOf(TableNameIn(syntax)));
  command::AsOf as_of = AsOfIn(syntax);
  table->at_clause =
      make_uniq<duckdb::AtClause>(as_of.by_time ? "TIMESTAMP" : "VERSION", std::move(as_of.value));
  if (const std::optional<Syntax> found = syntax.Find("TableAlias")) {
    auto alias = found->As<duckdb::TableAlias>();
    table->alias = alias.name;
    table->column_name_alias = alias.column_name_alias;
  }
  return table;
}

void AddSharedRules(duckdb::ParsedGrammar& grammar) {
  AddParts(grammar, R"(
    DeltaName <- DeltaPath / DeltaDotted
    DeltaExpression <- Expression
    DeltaPath <- StringLiteral
    DeltaDotted <- ReservedIdentifier ('.' ReservedIdentifier)*
    DeltaText <- StringLiteral
    DeltaComment <- 'COMMENT' StringLiteral
    DeltaProperties <- Parens(List(DeltaProperty))
    DeltaProperty <- DeltaKey '='? DeltaValue?
    DeltaKey <- StringLiteral / DeltaDotted
    DeltaValue <- StringLiteral / DeltaNumber / 'TRUE' / 'FALSE'
    DeltaNumber <- '-'? NumberLiteral
    DeltaAsOf <- 'FOR'? (DeltaByTime / 'VERSION' / 'SYSTEM_VERSION') 'AS' 'OF' DeltaExpression
    DeltaByTime <- 'TIMESTAMP' / 'SYSTEM_TIME')");
  grammar.AddRule("DeltaTimeTravel <- DeltaName DeltaAsOf TableAlias?",
                  Builder<Relation>(TimeTravel));
  grammar.PrependChoice("InnerTableRef", "DeltaTimeTravel");

  // `default` is a reserved word, and the name of every catalog's first schema.
  grammar.ReplaceRule(
      "SchemaQualification <- (SchemaName / 'DEFAULT') '.'",
      Builder<Identifier>([](const Syntax& name) { return Identifier(name.Word()); }));
  // DuckDB refuses `SET t.a = 1`. Whoever runs the statement splits the name again.
  grammar.SetTransformProcess("UpdateSetColumnTarget", Builder<std::string>([](const Syntax& name) {
                                return fmt::to_string(fmt::join(name.Words(), "."));
                              }));
}

class DuckDbDialect final : public duckdb::DialectExtension {
 public:
  using AddRules = void (*)(duckdb::ParsedGrammar&);

  DuckDbDialect(const char* name, AddRules add) : DialectExtension(name), add_(add) {}

  void ApplyGrammarChanges(duckdb::GrammarChangesInput& input) override {
    add_(input.parsed_grammar);
  }

 private:
  AddRules add_;
};

duckdb::unique_ptr<duckdb::SQLStatement> Parse(ClientContext& context, const std::string& sql) {
  duckdb::Parser parser(context);
  parser.ParseQuery(sql);
  return std::move(parser.statements.at(0));
}

}  // namespace

void AddLakeletStatements(duckdb::ParsedGrammar& grammar) {
  AddSharedRules(grammar);
  AddTableStatements(grammar);
  AddWriteStatements(grammar);
  AddCatalogStatements(grammar);
  AddVolumeStatements(grammar);
  AddUpkeepStatements(grammar);
}

void RegisterDialects(duckdb::DatabaseInstance& database) {
  duckdb::DialectExtension::Register(
      database.config, duckdb::make_shared_ptr<DuckDbDialect>(kDialectName, AddLakeletStatements));
  duckdb::DialectExtension::Register(
      database.config, duckdb::make_shared_ptr<DuckDbDialect>(kQueriesDialectName, AddSharedRules));
}

bool MayNeedAdditions(std::string_view sql) {
  std::string word;
  for (size_t i = PlainOpening(sql); i <= sql.size(); ++i) {
    const auto c = static_cast<unsigned char>(i < sql.size() ? sql[i] : ' ');
    if (std::isalpha(c) != 0 || c == '_') {
      word += static_cast<char>(std::tolower(c));
    } else if (!word.empty()) {
      if (std::ranges::binary_search(kTriggers, word)) return true;
      word.clear();
    }
  }
  return false;
}

WithAdditions::WithAdditions(ClientContext& context, bool wanted)
    : context_(context), before_(context.config.current_dialect) {
  if (wanted && !before_) context.config.current_dialect = kDialectName;
}

WithAdditions::~WithAdditions() {
  context_.config.current_dialect.swap(before_);
}

duckdb::unique_ptr<duckdb::SQLStatement> ParseOne(ClientContext& context, const std::string& sql) {
  const WithAdditions grammar(context, MayNeedAdditions(sql));
  return Parse(context, sql);
}

duckdb::unique_ptr<duckdb::SQLStatement> ParseForDuckDb(ClientContext& context,
                                                        const std::string& sql) {
  const WithAdditions restores_the_dialect(context, /*wanted=*/false);
  try {
    return Parse(context, sql);
  } catch (const duckdb::ParserException&) {  // few statements need a third grammar compiled
    context.config.current_dialect = kQueriesDialectName;
    return Parse(context, sql);
  }
}

}  // namespace lakelet::engine
