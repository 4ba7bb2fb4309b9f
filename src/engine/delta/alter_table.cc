// ALTER TABLE, COMMENT ON and RESTORE.

#include <fmt/ranges.h>

#include <ranges>

#include "delta/features.h"
#include "delta/restore.h"
#include "delta/schema_changes.h"
#include "delta/text.h"
#include "engine/delta/handlers.h"
#include "engine/delta/spark_sql.h"
#include "engine/delta/table_writer.h"

namespace lakelet::engine {
namespace {

using command::Alteration;
using Kind = Alteration::Kind;

// Applies the changes of one statement to a copy of the definition, and commits them together.
class Alterer {
 public:
  Alterer(const Queries& queries, const Target& target)
      : queries_(queries),
        writer_(queries, OpenTable(queries.Context(), target)),
        table_(writer_.Definition()) {}

  void Apply(const Alteration& change) {
    const command::Column& column = change.column;
    const std::string name = catalog::NameText(column.path);
    const bool exists =
        !column.path.empty() && delta::FindField(table_.schema, column.path) != nullptr;
    switch (change.kind) {
      case Kind::kAddColumn:
        if (exists && change.optional) break;
        delta::AddColumn(table_, {column.path.begin(), column.path.end() - 1},
                         FieldOf(queries_, column), {column.position.first, column.position.after});
        columns_.push_back(name);
        Describe("ADD COLUMNS", {{"columns", delta::JsonList(columns_)}});
        break;
      case Kind::kDropColumn:
        if (!exists && change.optional) break;
        CheckUnused(column.path, /*dropping=*/true);
        delta::DropColumn(table_, column.path);
        columns_.push_back(name);
        Describe("DROP COLUMNS", {{"columns", delta::JsonList(columns_)}});
        break;
      case Kind::kRenameColumn:
        CheckUnused(change.names[0], /*dropping=*/false);
        delta::RenameColumn(table_, change.names[0], change.names[1].back());
        Describe("RENAME COLUMN", {{"oldColumnPath", catalog::NameText(change.names[0])},
                                   {"newColumnPath", catalog::NameText(change.names[1])}});
        break;
      case Kind::kAddConstraint:
      case Kind::kDropConstraint:
        ChangeConstraint(change);
        break;
      case Kind::kSetProperties:
      case Kind::kUnsetProperties:
        ChangeProperties(change);
        break;
      case Kind::kSetComment:
        table_.metadata.description = column.comment;
        Describe("SET TBLPROPERTIES",
                 {{"properties", delta::JsonMap({{"comment", column.comment.value_or("")}})}});
        break;
      case Kind::kClusterBy:
        if (!change.names.empty()) delta::AddFeature(table_.protocol, "clustering");
        clustering_ = change.names;
        Describe("CLUSTER BY",
                 {{"newClusteringColumns",
                   fmt::to_string(
                       fmt::join(std::views::transform(change.names, catalog::NameText), ","))}});
        break;
      case Kind::kRename:
        throw Error(ErrorKind::kQuery,
                    "RENAME TO takes a table in the catalog, and no other change beside it");
      default:
        ChangeColumn(change);
        Describe("CHANGE COLUMN", {{"column", name}});
    }
  }

  void Commit() {
    if (operation_.name.empty()) return;
    writer_.Redefine(std::move(table_));
    if (clustering_) SetClustering(writer_, *clustering_);
    // Row ids are given to the files that lack them by adding those again.
    if (writer_.Definition().Enabled(delta::property::kRowTracking) &&
        !writer_.Snapshot()->definition->Enabled(delta::property::kRowTracking)) {
      writer_.Transaction().MarkRead({});
      for (const delta::FilePtr& file : writer_.Snapshot()->files) {
        if (file->base_row_id) continue;
        delta::DataFile again = *file;
        again.data_change = false;
        writer_.Transaction().Add(std::move(again));
      }
    }
    writer_.Commit(std::move(operation_));
  }

 private:
  void Describe(std::string name, delta::StringMap parameters) {
    operation_ = {std::move(name), std::move(parameters)};
  }

  void CheckUnused(const delta::ColumnPath& path, bool dropping) const {
    std::vector<std::string> users;
    for (const auto& [name, sql] : table_.Constraints()) {
      if (MayUseColumn(sql, path)) users.push_back("the constraint " + name);
    }
    delta::AnyField(table_.schema, [&](const delta::Field& field) {
      for (const std::string_view key : {delta::key::kGenerated, delta::key::kInvariants}) {
        const std::optional<std::string> sql = field.Text(key);
        if (sql && MayUseColumn(*sql, path)) users.push_back("the column " + field.name);
      }
      return false;
    });
    delta::ColumnPath physical;
    for (size_t depth = 1; depth <= path.size(); ++depth) {
      const delta::Field* field = delta::FindField(
          table_.schema, {path.begin(), path.begin() + static_cast<ptrdiff_t>(depth)});
      physical.push_back(field == nullptr ? "" : field->physical_name);
    }
    for (const delta::ColumnPath& clustered : writer_.Snapshot()->ClusteringColumns()) {
      if (dropping && std::ranges::mismatch(physical, clustered).in1 == physical.end())
        users.emplace_back("CLUSTER BY");
    }
    if (!users.empty()) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE] '{}' is used by {}. Drop that first",
                  fmt::join(path, "."), fmt::join(users, " and "));
    }
  }

  // Throws unless every row meets a condition.
  void CheckRows(Expr condition, std::string_view error_class, std::string_view rule) {
    ScanSpec scan = ScanSpec::Of(writer_.Snapshot());
    delta::Definition settled = table_;
    settled.Settle(writer_.Snapshot()->definition.get());
    scan.definition = std::make_shared<delta::Definition>(std::move(settled));
    Expr breaks =
        Compare(ExpressionType::COMPARE_DISTINCT_FROM,
                CastTo(LogicalType::BOOLEAN, std::move(condition)), Constant(Value(true)));
    Query count = Select(ListOf(Call("count_star", {})),
                         ScanRelation(std::move(scan), "lakelet:table"), std::move(breaks));
    if (const auto rows = queries_.Fetch(std::move(count))[0][0].GetValue<int64_t>(); rows > 0) {
      throw Error(ErrorKind::kQuery,
                  "[{}] {} of the table's rows would break {}. Change or delete them first",
                  error_class, rows, rule);
    }
  }

  void ChangeColumn(const Alteration& change) {
    const command::Column& column = change.column;
    delta::Field& field = delta::FieldAt(table_, column.path);
    const auto set = [&](std::string_view key, const std::optional<std::string>& text) {
      field.metadata.erase(std::string(key));
      if (text) field.Set(key, delta::JsonString(*text));
    };
    if (change.kind == Kind::kSetType) {
      CheckUnused(column.path, /*dropping=*/false);
      delta::WidenColumn(table_, column.path, FieldOf(queries_, column).type);
    } else if (change.kind == Kind::kMoveColumn) {
      delta::MoveColumn(table_, column.path, {column.position.first, column.position.after});
    } else if (change.kind == Kind::kSetColumnComment) {
      set(delta::key::kComment, column.comment);
    } else if (change.kind == Kind::kSetDefault) {
      set(delta::key::kDefault,
          column.default_value
              ? std::optional(ToSparkSql(*column.default_value, "the default of " + field.name))
              : std::nullopt);
      if (column.default_value) CheckExpressions(queries_, table_);
    } else {
      if (!column.nullable) {
        CheckRows(Operator(ExpressionType::OPERATOR_IS_NOT_NULL, ColumnRef(column.path)),
                  "DELTA_NEW_NOT_NULL_VIOLATION", "NOT NULL");
      }
      field.nullable = column.nullable;
    }
  }

  void ChangeConstraint(const Alteration& change) {
    if (change.kind == Kind::kAddConstraint) {
      const std::string name = AddConstraint(table_, change.check);
      const std::string sql = table_.Constraints().at(name);
      CheckRows(FromSparkSql(sql, "the constraint " + name), "DELTA_NEW_CHECK_CONSTRAINT_VIOLATION",
                sql);
      Describe("ADD CONSTRAINT", {{"name", name}, {"expr", sql}});
    } else if (Unset(std::string(delta::property::kConstraintPrefix) + change.check.name)) {
      Describe("DROP CONSTRAINT", {{"name", change.check.name}, {"existed", "true"}});
    } else if (!change.optional) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_CONSTRAINT_DOES_NOT_EXIST] The table has no constraint named {}",
                  change.check.name);
    }
  }

  bool Unset(const std::string& name) {
    const bool any_case = delta::Lower(name).starts_with("delta.");
    return std::erase_if(table_.metadata.configuration, [&](const auto& property) {
             return any_case ? delta::SameName(property.first, name) : property.first == name;
           }) > 0;
  }

  void ChangeProperties(const Alteration& change) {
    std::vector<std::string> names;
    for (const auto& [name, value] : change.properties) {
      names.push_back(name);
      const std::string lower = delta::Lower(name);
      if (change.kind == Kind::kSetProperties) {
        table_.SetProperty(name, value);
      } else if (lower.starts_with("delta.columnmapping.") ||
                 lower.starts_with("delta.rowtracking.") || lower.starts_with("delta.incommit")) {
        throw Error(ErrorKind::kQuery, "The table's files depend on '{}', so it cannot be unset",
                    name);
      } else if (!Unset(name) && !change.optional) {
        throw Error(ErrorKind::kQuery,
                    "[DELTA_UNSET_NON_EXISTENT_PROPERTY] The table has no property '{}'", name);
      }
    }
    if (change.kind == Kind::kSetProperties) {
      Describe(
          "SET TBLPROPERTIES",
          {{"properties", delta::JsonMap({change.properties.begin(), change.properties.end()})}});
    } else {
      Describe("UNSET TBLPROPERTIES", {{"properties", delta::JsonList(names)},
                                       {"ifExists", change.optional ? "true" : "false"}});
    }
  }

  const Queries& queries_;
  TableWriter writer_;
  delta::Definition table_;
  delta::Operation operation_;
  std::vector<std::string> columns_;
  std::optional<std::vector<command::Name>> clustering_;
};

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::AlterTable& alter) {
  Lakehouse& lakehouse = Lakehouse::Of(queries.Context());
  if (alter.if_exists &&
      (target.name.empty() ? !lakehouse.Open(target.location)->Find() : !target.entry))
    return {};
  if (alter.alterations.size() == 1 && alter.alterations[0].kind == Kind::kRename &&
      !target.name.empty()) {
    const command::Name& given = alter.alterations[0].names[0];
    catalog::Name name = target.name;
    if (given.size() > name.size())
      throw Error(ErrorKind::kQuery, "{} has too many parts", catalog::NameText(given));
    std::ranges::copy(given, name.end() - std::ssize(given));
    lakehouse.Names().Rename(lakehouse.Names().Require(target.name).name, name);
    return {};
  }
  Alterer alterer(queries, target);
  for (const Alteration& change : alter.alterations) alterer.Apply(change);
  alterer.Commit();
  return {};
}

Outcome Run(const Queries& queries, const Target& target, const command::Restore& restore) {
  const std::shared_ptr<delta::Table> table = OpenTable(queries.Context(), target);
  TableWriter writer(queries, table);
  const delta::SnapshotPtr earlier = SnapshotAsOf(queries, *table, restore.as_of);
  const bool changes = earlier->version != writer.Snapshot()->version;
  if (changes) delta::StageRestore(writer.Transaction(), *earlier);
  const delta::Actions& staged = writer.Transaction().Staged();
  delta::Operation operation{"RESTORE", {{"version", std::to_string(earlier->version)}}};
  Outcome outcome = Figures(
      operation,
      {
          {delta::TotalSize(earlier->files), "table_size_after_restore", "tableSizeAfterRestore"},
          {std::ssize(earlier->files), "num_of_files_after_restore", "numOfFilesAfterRestore"},
          {std::ssize(staged.removes), "num_removed_files", "numRemovedFiles"},
          {std::ssize(staged.adds), "num_restored_files", "numRestoredFiles"},
          {delta::TotalSize(staged.removes), "removed_files_size", "removedFilesSize"},
          {delta::TotalSize(staged.adds), "restored_files_size", "restoredFilesSize"},
      });
  if (changes) writer.Commit(std::move(operation));
  return outcome;
}

}  // namespace lakelet::engine
