// INSERT, COPY FROM, DELETE and UPDATE.

#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>

#include "base/uuid.h"
#include "engine/databricks/binding.h"
#include "engine/delta/assignments.h"
#include "engine/delta/handlers.h"
#include "engine/delta/row_changes.h"
#include "engine/delta/settings.h"
#include "engine/delta/types.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

duckdb::ExpressionListRef* ValuesIn(duckdb::QueryNode& query) {
  if (query.type != duckdb::QueryNodeType::SELECT_NODE || !query.modifiers.empty()) return nullptr;
  auto& select = query.Cast<duckdb::SelectNode>();
  const bool plain = select.select_list.size() == 1 &&
                     select.select_list[0]->Equals(duckdb::StarExpression()) &&
                     !select.where_clause;
  if (!plain || select.from_table->type != duckdb::TableReferenceType::EXPRESSION_LIST)
    return nullptr;
  return &select.from_table->Cast<duckdb::ExpressionListRef>();
}

// Reads each literal of VALUES as its column's type, and resolves DEFAULT. A column that is DEFAULT
// in every row leaves `names`.
void PrepareValues(const delta::Definition& table, duckdb::ExpressionListRef& list,
                   std::vector<std::string>& names, Dialect dialect) {
  const ColumnPositions positions(table);
  for (size_t i = names.size(); i-- > 0;) {
    const delta::Field& column = positions.Column(names[i]);
    if (names.size() > 1 &&
        std::ranges::all_of(list.values, [&](const Exprs& row) { return IsDefault(*row.at(i)); })) {
      for (Exprs& row : list.values) row.erase_at(i);
      names.erase(names.begin() + static_cast<ptrdiff_t>(i));
      continue;
    }
    for (Exprs& row : list.values) {
      if (IsDefault(*row.at(i))) row[i] = DefaultValue(column);
      if (dialect == Dialect::kDatabricks)
        row[i] = SparkAssignment(std::move(row[i]), ToDuckDbType(column.type));
    }
    list.expected_names.emplace_back(column.name);
    list.expected_types.push_back(ToDuckDbType(column.type));
  }
  std::ranges::reverse(list.expected_names);
  std::ranges::reverse(list.expected_types);
}

void CheckArity(const std::vector<std::string>& names, size_t values) {
  if (names.size() == values) return;
  throw Error(ErrorKind::kQuery,
              "[DELTA_INSERT_COLUMN_ARITY_MISMATCH] {} columns are named, but {} values were given",
              names.size(), values);
}

std::string AliasOf(const duckdb::TableRef& table) {
  return TextOf(table.alias.empty() ? table.Cast<duckdb::BaseTableRef>().Table() : table.alias);
}

// One clause for the rows that meet `where`, in the target joined with `others`.
int64_t ChangeRows(TableWriter& writer, const std::string& alias,
                   const std::vector<duckdb::TableRef*>& others, const Expr& where, Clause clause,
                   const duckdb::QueryNode* statement) {
  RowChanges changes{.alias = alias,
                     .from = writer.TargetRelation(alias),
                     .where = where ? where->Copy() : nullptr,
                     .allow_repeats = clause.action == Clause::Action::kDelete,
                     .statement = statement};
  for (duckdb::TableRef* other : others)
    changes.from = Join(duckdb::JoinType::INNER, std::move(changes.from), other->Copy(), nullptr);
  changes.clauses.push_back(std::move(clause));
  return ApplyChanges(writer, std::move(changes)).by_clause.front();
}

delta::StringMap PredicateOf(const Expr& where) {
  return {{"predicate", where ? delta::JsonList({SqlText(*where)}) : "[]"}};
}

// The partition columns to which a PARTITION clause gives a value.
class FixedColumns {
 public:
  FixedColumns(const Queries& queries, const delta::Definition& table,
               const command::Insert& insert)
      : table_(table) {
    for (const auto& [name, value] : insert.partition) {
      if (!table.IsPartitionColumn(name)) {
        throw Error(ErrorKind::kQuery,
                    "[NON_PARTITION_COLUMN] The table is not partitioned by '{}'", name);
      }
      if (!value) continue;
      const delta::Field& column = table.schema.fields[ColumnPositions(table).Of(name)];
      values_.emplace_back(column.name,
                           queries.Evaluate(CastTo(ToDuckDbType(column.type), value->Copy())));
    }
  }

  // Null if there are none.
  Expr Condition() const {
    Expr all;
    for (const auto& [name, value] : values_) {
      all = And(std::move(all),
                value.IsNull()
                    ? Operator(ExpressionType::OPERATOR_IS_NULL, ColumnRef({name}))
                    : Compare(ExpressionType::COMPARE_EQUAL, ColumnRef({name}), Constant(value)));
    }
    return all;
  }

  size_t Count() const { return values_.size(); }

  // The other columns, which a row of `count` values without names fills.
  std::vector<std::string> Others(size_t count) const {
    std::vector<std::string> names = PositionalColumns(table_, count + Count());
    for (const auto& [name, value] : values_) std::erase(names, name);
    return names;
  }

  Query AddTo(Query query) const {
    if (values_.empty()) return query;
    Exprs columns = ListOf(Expr(make_uniq<duckdb::StarExpression>()));
    for (const auto& [name, value] : values_) columns.push_back(Named(name, Constant(value)));
    return Select(std::move(columns), Subquery(std::move(query), "query"));
  }

  void AddTo(std::vector<std::string>& names) const {
    for (const auto& [name, value] : values_) names.push_back(name);
  }

 private:
  const delta::Definition& table_;
  std::vector<std::pair<std::string, Value>> values_;
};

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::Insert& insert) {
  TableWriter writer(queries, OpenTable(queries.Context(), target));
  const delta::Definition& table = writer.Definition();
  delta::Operation operation{
      "WRITE",
      {{"mode", insert.overwrite || insert.replace_where ? "Overwrite" : "Append"},
       {"partitionBy", "[]"}}};
  const FixedColumns fixed(queries, table, insert);
  const bool is_dynamic = insert.overwrite && !table.metadata.partition_columns.empty() &&
                          OverwritesDynamically(queries.Context());
  const Expr replaced = insert.replace_where              ? insert.replace_where->Copy()
                        : insert.overwrite && !is_dynamic ? fixed.Condition()
                                                          : nullptr;
  if (replaced) {
    operation.parameters.merge(PredicateOf(replaced));
    operation.metrics["numDeletedRows"] =
        ChangeRows(writer, insert.name.back(), {}, replaced, {Clause::Action::kDelete}, nullptr);
  } else if (is_dynamic) {
    writer.ReplaceWrittenPartitions();
  } else if (insert.overwrite) {
    writer.DeleteAll();
  }

  Query query = insert.query ? insert.query->Copy() : Select(ListOf(Constant(0)), nullptr);
  std::vector<std::string> names = insert.columns;
  if (duckdb::ExpressionListRef* list = insert.by_name ? nullptr : ValuesIn(*query)) {
    if (names.empty()) names = fixed.Others(list->values[0].size());
    CheckArity(names, list->values[0].size());
    PrepareValues(table, *list, names, SessionState::Of(queries.Context()).SqlDialect());
  }
  const int64_t rows = writer.Insert(fixed.AddTo(std::move(query)), [&](const Columns& columns) {
    const size_t given = columns.size() - fixed.Count();
    for (size_t i = 0; insert.by_name && i < given; ++i) names.push_back(columns[i].name);
    if (insert.query) {
      if (names.empty()) names = fixed.Others(given);
      CheckArity(names, given);
    }
    fixed.AddTo(names);
    return RowMapping{.sources = MatchColumns(table, names),
                      .replace_where = insert.replace_where.get()};
  });
  operation.metrics["numOutputRows"] = rows;
  writer.Commit(std::move(operation), /*even_if_empty=*/false);
  return {.changed_rows = rows};
}

// DuckDB reads a file with a table's types only into a table of its own, so the rows pass through
// one.
Outcome Run(const Queries& queries, const Target& target, const duckdb::CopyStatement& copy) {
  ClientContext& context = queries.Context();
  const auto table = ReadSet::Of(context).Latest(*OpenTable(context, target))->definition;
  command::Insert insert{.name = {target.Text()},
                         .columns = duckdb::IdentifiersToStrings(copy.info->select_list)};
  if (insert.columns.empty())
    insert.columns = PositionalColumns(*table, table->schema.fields.size());

  const duckdb::QualifiedName staging = NameOf({"temp", "main", "copy_" + UuidText(RandomUuid())});
  auto info = make_uniq<duckdb::CreateTableInfo>(staging);
  info->temporary = true;
  const ColumnPositions positions(*table);
  for (const std::string& name : insert.columns) {
    info->columns.AddColumn({Identifier(name), ToDuckDbType(positions.Column(name).type)});
  }
  auto create = make_uniq<duckdb::CreateStatement>();
  create->info = std::move(info);
  auto drop = make_uniq<duckdb::DropStatement>();
  drop->info->type = duckdb::CatalogType::TABLE_ENTRY;
  drop->info->SetQualifiedName(staging);
  auto fill = copy.Copy();
  fill->Cast<duckdb::CopyStatement>().info->SetQualifiedName(staging);
  auto staged = make_uniq<duckdb::BaseTableRef>();
  staged->SetQualifiedName(staging);
  insert.query = Select({}, std::move(staged));

  queries.Run(std::move(create));
  Outcome outcome;
  try {
    queries.Run(std::move(fill));
    outcome = Run(queries, target, insert);
  } catch (const Error&) {
    queries.Run(drop->Copy());
    throw;
  }
  queries.Run(drop->Copy());
  return outcome;
}

Outcome Run(const Queries& queries, const Target& target, const duckdb::DeleteQueryNode& removal,
            bool truncate) {
  TableWriter writer(queries, OpenTable(queries.Context(), target));
  int64_t rows = 0;
  if (!removal.condition && removal.using_clauses.empty()) {
    Query count = Select(ListOf(Call("count_star", {})),
                         ScanRelation(ScanSpec::Of(writer.Snapshot()), "target"));
    rows = queries.Fetch(std::move(count))[0][0].GetValue<int64_t>();
    writer.DeleteAll();
  } else {
    std::vector<duckdb::TableRef*> others;
    for (const Relation& other : removal.using_clauses) others.push_back(other.get());
    rows = ChangeRows(writer, AliasOf(*removal.table), others, removal.condition,
                      {Clause::Action::kDelete}, &removal);
  }
  writer.Commit({truncate ? "TRUNCATE" : "DELETE",
                 truncate ? delta::StringMap() : PredicateOf(removal.condition),
                 {{"numDeletedRows", rows}}},
                /*even_if_empty=*/false);
  return {.changed_rows = rows};
}

Outcome Run(const Queries& queries, const Target& target, const duckdb::UpdateQueryNode& update) {
  TableWriter writer(queries, OpenTable(queries.Context(), target));
  const std::string alias = AliasOf(*update.table);
  std::vector<duckdb::TableRef*> others;
  if (update.from_table) others.push_back(update.from_table.get());
  Clause clause{.action = Clause::Action::kUpdate,
                .values = UpdatedRow(writer.Definition(), alias, *update.set_info)};
  const int64_t rows =
      ChangeRows(writer, alias, others, update.set_info->condition, std::move(clause), &update);
  writer.Commit({"UPDATE", PredicateOf(update.set_info->condition), {{"numUpdatedRows", rows}}},
                /*even_if_empty=*/false);
  return {.changed_rows = rows};
}

}  // namespace lakelet::engine
