// CREATE TABLE, ALTER TABLE, RESTORE and CONVERT TO DELTA.

#include <fmt/ranges.h>

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

using command::Alteration;
using Kind = Alteration::Kind;

int64_t IntegerOr(const Syntax& syntax, std::string_view rule, int64_t otherwise) {
  const std::optional<Syntax> found = syntax.Find(rule);
  if (!found) return otherwise;
  const Value text(fmt::to_string(fmt::join(found->Get("DeltaNumber").Words(), "")));
  return text.DefaultCastAs(LogicalType::BIGINT).GetValue<int64_t>();
}

// Reads any rule that has a column's name and some of its options.
command::Column ColumnIn(const Syntax& syntax) {
  command::Column column{.path = syntax.Get("DeltaDotted").Words(),
                         .nullable = !syntax.Has("DeltaNotNull"),
                         .comment = syntax.WordOf("DeltaComment"),
                         .default_value = syntax.ExpressionOf("DeltaDefault"),
                         .generated = syntax.ExpressionOf("DeltaGenerated"),
                         .position = {.first = syntax.Has("DeltaFirst"),
                                      .after = syntax.WordOf("DeltaAfter").value_or("")}};
  if (const std::optional<Syntax> type = syntax.Find("Type")) column.type = type->As<LogicalType>();
  if (syntax.Has("DeltaIdentity")) {
    column.identity = {.start = IntegerOr(syntax, "DeltaStart", 1),
                       .step = IntegerOr(syntax, "DeltaStep", 1),
                       .allows_explicit = syntax.Has("GeneratedByDefault")};
  }
  return column;
}

std::vector<command::Column> ColumnsIn(const Syntax& syntax, std::string_view rule) {
  std::vector<command::Column> columns;
  for (const Syntax& each : syntax.All(rule)) columns.push_back(ColumnIn(each));
  return columns;
}

command::Check CheckIn(const Syntax& syntax) {
  return {syntax.WordOf("DeltaConstraintName").value_or(""),
          syntax.ExpressionOf("DeltaExpression")};
}

std::vector<command::Name> NamesIn(const Syntax& syntax) {
  std::vector<command::Name> names;
  for (const Syntax& name : syntax.All("DeltaDotted")) names.push_back(name.Words());
  return names;
}

command::Command CreateTable(const Syntax& syntax) {
  command::CreateTable create{.name = TableNameIn(syntax),
                              .replace = syntax.Has("OrReplace") || syntax.Has("DeltaReplace"),
                              .must_exist = syntax.Has("DeltaReplace"),
                              .if_not_exists = syntax.Has("IfNotExists"),
                              .columns = ColumnsIn(syntax, "DeltaColumn"),
                              .partition_by = ColumnsIn(syntax, "DeltaPartitionColumn"),
                              .location = syntax.WordOf("DeltaLocation"),
                              .comment = syntax.WordOf("DeltaTableComment"),
                              .properties = PropertiesIn(syntax),
                              .query = syntax.QueryOf()};
  for (const Syntax& check : syntax.All("DeltaCheck")) create.checks.push_back(CheckIn(check));
  if (const auto cluster = syntax.Find("DeltaClusterBy")) create.cluster_by = NamesIn(*cluster);
  if (const auto clone = syntax.Find("DeltaClone")) {
    create.clone_source = TableNameIn(*clone);
    create.clone_as_of = AsOfIn(*clone);
    if (clone->Has("DeltaShallow")) create.clone = command::CreateTable::Clone::kShallow;
    if (clone->Has("DeltaLike")) create.clone = command::CreateTable::Clone::kLike;
  }
  if (const auto format = syntax.WordOf("DeltaUsing"); format && Identifier(*format) != "delta") {
    throw duckdb::NotImplementedException("Every stored table is a Delta table, not USING %s",
                                          *format);
  }
  if (create.query && syntax.Has("WithNoData")) {
    create.query = Select({}, Subquery(std::move(create.query), "query"), Constant(Value(false)));
  }
  // Refused only when it runs, because the table may be in a database of DuckDB's own.
  if (syntax.Has("DeltaKeyConstraint") || syntax.Has("DeltaTableKey"))
    create.checks.push_back({.name = "key"});
  return create;
}

void AddAlterations(const Syntax& syntax, std::vector<Alteration>& all) {
  const bool optional = syntax.Has("IfExists") || syntax.Has("IfNotExists");
  const auto add = [&](Kind kind) -> Alteration& {
    return all.emplace_back(Alteration{.kind = kind, .optional = optional});
  };
  if (syntax.Has("DeltaAddConstraint")) {
    add(Kind::kAddConstraint).check = syntax.Has("DeltaCheck") ? CheckIn(syntax) : command::Check{};
  } else if (syntax.Has("DeltaAddColumns")) {
    for (auto& column : ColumnsIn(syntax, "DeltaColumn"))
      add(Kind::kAddColumn).column = std::move(column);
    for (const Syntax& check : syntax.All("DeltaCheck"))
      add(Kind::kAddConstraint).check = CheckIn(check);
    if (syntax.Has("DeltaKeyConstraint")) add(Kind::kAddConstraint);
  } else if (syntax.Has("DeltaDropConstraint")) {
    add(Kind::kDropConstraint).check.name = syntax.Words().back();
  } else if (syntax.Has("DeltaDropColumns")) {
    for (command::Name& name : NamesIn(syntax))
      add(Kind::kDropColumn).column.path = std::move(name);
  } else if (syntax.Has("DeltaRenameTable")) {
    add(Kind::kRename).names = NamesIn(syntax);
  } else if (syntax.Has("DeltaRenameColumn")) {
    add(Kind::kRenameColumn).names = NamesIn(syntax);
  } else if (syntax.Has("DeltaSetProperties") || syntax.Has("DeltaUnsetProperties")) {
    add(syntax.Has("DeltaSetProperties") ? Kind::kSetProperties : Kind::kUnsetProperties)
        .properties = PropertiesIn(syntax);
  } else if (syntax.Has("DeltaClusterBy")) {
    add(Kind::kClusterBy).names = NamesIn(syntax);
  } else if (syntax.Has("DeltaAlterColumn")) {
    constexpr std::array kChanges = {std::pair("Type", Kind::kSetType),
                                     std::pair("DeltaNullability", Kind::kSetNullable),
                                     std::pair("DeltaChangeDefault", Kind::kSetDefault),
                                     std::pair("DeltaComment", Kind::kSetColumnComment),
                                     std::pair("DeltaPosition", Kind::kMoveColumn)};
    for (const auto& [rule, kind] : kChanges) {
      if (syntax.Has(rule)) add(kind).column = ColumnIn(syntax);
    }
  } else {
    throw duckdb::NotImplementedException("ALTER TABLE ... %s is not supported",
                                          fmt::to_string(fmt::join(syntax.Words(), " ")));
  }
}

command::Command AlterTable(const Syntax& syntax) {
  command::AlterTable alter{.name = TableNameIn(syntax), .if_exists = syntax.Has("DeltaIfExists")};
  for (const Syntax& each : syntax.All("DeltaAlteration")) AddAlterations(each, alter.alterations);
  return alter;
}

command::Command CommentOn(const Syntax& syntax) {
  command::AlterTable alter{.name = TableNameIn(syntax)};
  Alteration& change = alter.alterations.emplace_back(Alteration{.kind = Kind::kSetComment});
  change.column.comment = syntax.WordOf("DeltaText");
  if (syntax.Has("DeltaOnColumn") && alter.name.size() > 1) {
    change.kind = Kind::kSetColumnComment;
    change.column.path = {alter.name.back()};
    alter.name.pop_back();
  }
  return alter;
}

command::Command Convert(const Syntax& syntax) {
  const command::Name name = TableNameIn(syntax);
  if (name.size() != 2 || (Identifier(name[0]) != "parquet" && Identifier(name[0]) != "delta")) {
    throw duckdb::ParserException("CONVERT TO DELTA takes a folder, written as parquet.`path`");
  }
  return command::Convert{.path = name[1],
                          .statistics = !syntax.Has("DeltaNoStatistics"),
                          .partition_by = ColumnsIn(syntax, "DeltaPartitionColumn")};
}

constexpr std::string_view kColumnRules = R"(
  DeltaElement <- DeltaCheck / DeltaTableKey / DeltaColumn
  DeltaTableKey <- TopLevelConstraint
  DeltaColumn <- DeltaDotted (DeltaGenerated / Type)? DeltaColumnOption*
  DeltaColumnOption <- DeltaNotNull / 'NULL' / DeltaDefault / DeltaComment / DeltaIdentity / DeltaGenerated / DeltaCheck / DeltaPosition / DeltaKeyConstraint
  DeltaNotNull <- 'NOT' 'NULL'
  DeltaDefault <- 'DEFAULT' DeltaDefaultExpression
  DeltaDefaultExpression <- ColumnDefaultExpr
  DeltaGenerated <- GeneratedAlways? 'AS' Parens(DeltaExpression) GeneratedColumnType?
  DeltaIdentity <- Generated 'AS' 'IDENTITY' Parens(DeltaSequence)?
  DeltaSequence <- DeltaStart? DeltaStep?
  DeltaStart <- 'START' 'WITH' DeltaNumber
  DeltaStep <- 'INCREMENT' 'BY' DeltaNumber
  DeltaPosition <- DeltaFirst / DeltaAfter
  DeltaFirst <- 'FIRST'
  DeltaAfter <- 'AFTER' ReservedIdentifier
  DeltaCheck <- DeltaConstraintName? 'CHECK' Parens(DeltaExpression)
  DeltaConstraintName <- 'CONSTRAINT' ReservedIdentifier
  DeltaKeyConstraint <- TopLevelConstraint / NameableColumnConstraint / ColumnCollation)";

constexpr std::string_view kCreateRules = R"(
  DeltaReplace <- 'REPLACE'
  DeltaCreateOrReplace <- 'CREATE' OrReplace?
  DeltaTableOption <- DeltaUsing / DeltaPartitionedBy / DeltaClusterBy / DeltaLocation / DeltaTableComment / DeltaTableProperties
  DeltaUsing <- 'USING' ReservedIdentifier
  DeltaPartitionedBy <- 'PARTITIONED' 'BY' Parens(List(DeltaPartitionColumn))
  DeltaPartitionColumn <- DeltaDotted Type?
  DeltaClusterBy <- 'CLUSTER' 'BY' ('NONE' / Parens(List(DeltaDotted)))
  DeltaLocation <- 'LOCATION' StringLiteral
  DeltaTableComment <- 'COMMENT' StringLiteral
  DeltaTableProperties <- 'TBLPROPERTIES' DeltaProperties
  DeltaClone <- (((DeltaShallow / 'DEEP')? 'CLONE') / DeltaLike) DeltaName DeltaAsOf?
  DeltaLike <- 'LIKE'
  DeltaShallow <- 'SHALLOW'
  DeltaAsQuery <- 'AS' SelectStatementInternal WithData?
  DeltaElements <- Parens(List(DeltaElement))
  DeltaNoStatistics <- 'NO' 'STATISTICS')";

constexpr std::string_view kAlterRules = R"(
  DeltaIfExists <- 'IF' 'EXISTS'
  DeltaAlteration <- DeltaAddConstraint / DeltaAddColumns / DeltaDropConstraint / DeltaUnbuilt / DeltaDropColumns / DeltaRenameTable / DeltaRenameColumn / DeltaSetProperties / DeltaUnsetProperties / DeltaClusterBy / DeltaAlterColumn
  DeltaAddConstraint <- 'ADD' (DeltaCheck / TopLevelConstraint)
  DeltaAddColumns <- 'ADD' ('COLUMNS' / 'COLUMN')? IfNotExists? (Parens(List(DeltaColumn)) / DeltaColumn)
  DeltaDropConstraint <- 'DROP' 'CONSTRAINT' IfExists? ReservedIdentifier
  DeltaDropColumns <- 'DROP' ('COLUMNS' / 'COLUMN')? IfExists? (Parens(List(DeltaDotted)) / DeltaDotted) DropBehavior?
  DeltaRenameTable <- 'RENAME' 'TO' DeltaDotted
  DeltaRenameColumn <- 'RENAME' 'COLUMN'? DeltaDotted 'TO' DeltaDotted
  DeltaSetProperties <- 'SET' DeltaTableProperties
  DeltaUnsetProperties <- 'UNSET' 'TBLPROPERTIES' IfExists? DeltaProperties
  DeltaAlterColumn <- ('ALTER' / 'CHANGE') 'COLUMN'? DeltaDotted DeltaColumnChange+
  DeltaColumnChange <- DeltaNewType / DeltaNullability / DeltaChangeDefault / DeltaComment / DeltaPosition
  DeltaNewType <- SetData? 'TYPE' Type
  DeltaNullability <- ('SET' DeltaNotNull) / ('DROP' 'NOT' 'NULL')
  DeltaChangeDefault <- ('SET' DeltaDefault) / ('DROP' 'DEFAULT')
  DeltaUnbuilt <- DeltaDropFeature / DeltaSyncIdentity / ('SET' DeltaLocation)
  DeltaDropFeature <- 'DROP' 'FEATURE' DeltaKey ('TRUNCATE' 'HISTORY')?
  DeltaSyncIdentity <- 'ALTER' 'COLUMN'? DeltaDotted 'SYNC' 'IDENTITY'
  DeltaOnColumn <- 'COLUMN')";

}  // namespace

void AddTableStatements(duckdb::ParsedGrammar& grammar) {
  for (const std::string_view rules : {kColumnRules, kCreateRules, kAlterRules}) {
    AddParts(grammar, rules);
  }
  AddCommand(grammar, R"(DeltaCreateTable <- (DeltaCreateOrReplace / DeltaReplace) 'EXTERNAL'?
      'TABLE' IfNotExists? DeltaName DeltaClone? DeltaElements? DeltaTableOption* DeltaAsQuery?)",
             CreateTable);
  AddCommand(grammar,
             "DeltaAlterTable <- 'ALTER' 'TABLE' DeltaIfExists? DeltaName List(DeltaAlteration)",
             AlterTable);
  AddCommand(grammar, R"(DeltaCommentOn <- 'COMMENT' 'ON' ('TABLE' / DeltaOnColumn) DeltaName 'IS'
      (DeltaText / 'NULL'))",
             CommentOn);
  AddCommand(
      grammar, "DeltaRestore <- 'RESTORE' 'TABLE'? DeltaName 'TO'? DeltaAsOf",
      [](const Syntax& syntax) { return command::Restore{TableNameIn(syntax), AsOfIn(syntax)}; });
  AddCommand(grammar, R"(DeltaConvert <- 'CONVERT' 'TO' 'DELTA' DeltaName DeltaNoStatistics?
      DeltaPartitionedBy?)",
             Convert);
}

}  // namespace lakelet::engine
