// The forms of INSERT, MERGE and COPY that DuckDB lacks.

#include <duckdb/parser/statement/merge_into_statement.hpp>

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

command::Command Insert(const Syntax& syntax) {
  command::Insert insert{.name = TableNameIn(syntax),
                         .by_name = syntax.Has("InsertByName"),
                         .overwrite = syntax.Has("DeltaOverwrite"),
                         .replace_where = syntax.ExpressionOf("DeltaReplaceWhere"),
                         .query = syntax.QueryOf()};
  if (const auto columns = syntax.Find("ColumnList")) insert.columns = columns->Words();
  for (const Syntax& column : syntax.All("DeltaPartitionValue"))
    insert.partition.emplace_back(column.Word(), column.ExpressionOf("DeltaExpression"));
  return insert;
}

command::Command Merge(const Syntax& syntax) {
  const auto statement =
      syntax.Get("MergeIntoStatement").As<duckdb::unique_ptr<duckdb::SQLStatement>>();
  return command::Merge{.node = std::move(statement->Cast<duckdb::MergeIntoStatement>().node),
                        .evolve_schema = syntax.Has("DeltaEvolution"),
                        .by_position = syntax.Has("InsertByPosition")};
}

command::Command CopyInto(const Syntax& syntax) {
  if (syntax.Has("SelectStatementInternal")) {
    throw duckdb::NotImplementedException(
        "COPY INTO from a query is not supported. Use INSERT INTO");
  }
  command::CopyInto copy{.name = TableNameIn(syntax),
                         .source = syntax.WordOf("DeltaFrom"),
                         .format = syntax.WordOf("DeltaFileFormat").value_or(""),
                         .pattern = syntax.WordOf("DeltaPattern")};
  for (const Syntax& file : syntax.All("DeltaText")) copy.files.push_back(file.Word());
  if (const auto options = syntax.Find("DeltaFormatOptions"))
    copy.format_options = PropertiesIn(*options);
  if (const auto options = syntax.Find("DeltaCopyOptions"))
    copy.copy_options = PropertiesIn(*options);
  return copy;
}

}  // namespace

void AddWriteStatements(duckdb::ParsedGrammar& grammar) {
  AddParts(grammar, R"(
    DeltaOverwrite <- 'OVERWRITE' 'TABLE'? DeltaName DeltaPartitionSpec? DeltaInsertColumns
    DeltaIntoTable <- 'INTO' 'TABLE' DeltaName DeltaPartitionSpec? DeltaInsertColumns DeltaReplaceWhere?
    DeltaIntoReplace <- 'INTO' DeltaName DeltaInsertColumns DeltaReplaceWhere
    DeltaIntoPartition <- 'INTO' DeltaName DeltaPartitionSpec DeltaInsertColumns
    DeltaInsertColumns <- InsertColumnList? ByNameOrPosition?
    DeltaPartitionSpec <- 'PARTITION' Parens(List(DeltaPartitionValue))
    DeltaPartitionValue <- ReservedIdentifier ('=' DeltaExpression)?
    DeltaReplaceWhere <- 'REPLACE' 'WHERE' DeltaExpression
    DeltaMergeWord <- 'MERGE' DeltaEvolution?
    DeltaEvolution <- 'WITH' 'SCHEMA' 'EVOLUTION'
    DeltaFrom <- 'FROM' (StringLiteral / SubqueryReference)
    DeltaFileFormat <- 'FILEFORMAT' '='? (StringLiteral / ReservedIdentifier)
    DeltaCopyOption <- DeltaFiles / DeltaPattern / DeltaFormatOptions / DeltaCopyOptions
    DeltaFiles <- 'FILES' '='? Parens(List(DeltaText))
    DeltaPattern <- 'PATTERN' '='? StringLiteral
    DeltaFormatOptions <- 'FORMAT_OPTIONS' DeltaProperties
    DeltaCopyOptions <- 'COPY_OPTIONS' DeltaProperties)");
  AddCommand(grammar, R"(DeltaInsert <- 'INSERT'
      (DeltaOverwrite / DeltaIntoTable / DeltaIntoReplace / DeltaIntoPartition)
      SelectStatementInternal)",
             Insert);
  // It keeps the number and the order of its parts, so DuckDB's builder still reads it.
  grammar.ReplaceRule(
      "MergeIntoStatement <- WithClause? DeltaMergeWord 'INTO' TargetOptAlias MergeIntoUsingClause "
      "JoinQualifier MergeMatch+ ReturningClause?",
      grammar.GetRule("MergeIntoStatement")->transform_process);
  AddCommand(grammar, "DeltaMerge <- MergeIntoStatement", Merge);
  AddCommand(grammar,
             "DeltaCopyInto <- 'COPY' 'INTO' DeltaName DeltaFrom? DeltaFileFormat DeltaCopyOption*",
             CopyInto);
}

}  // namespace lakelet::engine
