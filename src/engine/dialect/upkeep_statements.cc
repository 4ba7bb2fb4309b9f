// OPTIMIZE, REORG, VACUUM and FSCK.

#include <fmt/ranges.h>

#include <duckdb/parser/statement/set_statement.hpp>

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

using Statement = duckdb::unique_ptr<duckdb::SQLStatement>;

command::Command Optimize(const Syntax& syntax) {
  command::Optimize optimize{.name = TableNameIn(syntax),
                             .where = syntax.ExpressionOf("DeltaPartitionFilter"),
                             .full = syntax.Has("DeltaFull"),
                             .purge = syntax.Has("DeltaPurge"),
                             .dry_run = syntax.Has("DeltaDryRun")};
  if (const std::optional<Syntax> zorder = syntax.Find("DeltaZorder")) {
    for (const Syntax& column : zorder->All("DeltaDotted")) {
      optimize.zorder_by.push_back(column.Words());
    }
  }
  return optimize;
}

command::Command Vacuum(const Syntax& syntax) {
  if (syntax.Has("DeltaInventory")) {
    throw duckdb::NotImplementedException(
        "VACUUM ... USING INVENTORY is not supported. Leave it out, and the folder is listed");
  }
  command::Vacuum vacuum{.name = TableNameIn(syntax),
                         .lite = syntax.Has("DeltaLite"),
                         .dry_run = syntax.Has("DeltaDryRun")};
  const std::vector<Syntax> hours = syntax.All("DeltaNumber");
  if (hours.size() > 1 || (vacuum.lite && syntax.Has("DeltaFull"))) {
    throw duckdb::ParserException("VACUUM takes RETAIN once, and only one of LITE and FULL");
  }
  if (!hours.empty()) {
    vacuum.retain_hours = Value(fmt::to_string(fmt::join(hours[0].Words(), ""))).GetValue<double>();
  }
  return vacuum;
}

// DuckDB's SET takes no name with dots.
Statement SetOption(const Syntax& syntax) {
  const Identifier name(syntax.Has("DeltaCheckName") ? command::kRetentionCheck
                                                     : command::kOverwriteMode);
  const std::optional<std::string> value = syntax.WordOf("DeltaOptionValue");
  if (!value) return make_uniq<duckdb::ResetVariableStatement>(name, duckdb::SetScope::SESSION);
  return make_uniq<duckdb::SetVariableStatement>(name, Constant(Value(*value)),
                                                 duckdb::SetScope::SESSION);
}

}  // namespace

void AddUpkeepStatements(duckdb::ParsedGrammar& grammar) {
  AddParts(grammar, R"(
    DeltaFull <- 'FULL'
    DeltaLite <- 'LITE'
    DeltaDryRun <- 'DRY' 'RUN'
    DeltaPartitionFilter <- 'WHERE' DeltaExpression
    DeltaZorder <- 'ZORDER' 'BY' (Parens(List(DeltaDotted)) / List(DeltaDotted))
    DeltaPurge <- 'APPLY' '(' 'PURGE' ')'
    DeltaRetain <- 'RETAIN' DeltaNumber ('HOURS' / 'HOUR')
    DeltaInventory <- 'USING' 'INVENTORY' (Parens(SelectStatementInternal) / DeltaDotted)
    DeltaVacuumOption <- DeltaLite / DeltaFull / DeltaRetain / DeltaDryRun / DeltaInventory
    DeltaCheckName <- 'SPARK' '.' 'DATABRICKS' '.' 'DELTA' '.' 'RETENTIONDURATIONCHECK' '.' 'ENABLED'
    DeltaModeName <- 'SPARK' '.' 'SQL' '.' 'SOURCES' '.' 'PARTITIONOVERWRITEMODE'
    DeltaOptionName <- DeltaCheckName / DeltaModeName
    DeltaOptionValue <- DeltaValue / ReservedIdentifier)");
  AddCommand(grammar, R"(DeltaOptimize <- 'OPTIMIZE' DeltaName DeltaFull? DeltaPartitionFilter?
      DeltaZorder? DeltaDryRun?)",
             Optimize);
  AddCommand(
      grammar,
      "DeltaReorg <- 'REORG' 'TABLE'? DeltaName DeltaPartitionFilter? DeltaPurge DeltaDryRun?",
      Optimize);
  AddCommand(grammar, "DeltaVacuum <- 'VACUUM' DeltaName DeltaVacuumOption*", Vacuum);
  // This is DuckDB's own, and ANALYZE is no table. A command without a name is handed back to it.
  AddCommand(grammar, "DeltaVacuumAnalyze <- 'VACUUM' AnalyzeKeyword AnalyzeTarget?",
             [](const Syntax& /*syntax*/) { return command::Vacuum(); });
  AddCommand(grammar, "DeltaFsck <- 'FSCK' 'REPAIR' 'TABLE' DeltaName DeltaDryRun?",
             [](const Syntax& syntax) {
               return command::Fsck{TableNameIn(syntax), syntax.Has("DeltaDryRun")};
             });
  grammar.AddRule(
      "DeltaSet <- ('SET' DeltaOptionName ('=' / 'TO') DeltaOptionValue) / ('RESET' "
      "DeltaOptionName)",
      Builder<Statement>(SetOption));
  grammar.PrependChoice("Statement", "DeltaSet");
}

}  // namespace lakelet::engine
