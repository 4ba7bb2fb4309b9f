// CREATE TABLE in all its forms.

#include <fmt/ranges.h>

#include "delta/features.h"
#include "delta/restore.h"
#include "delta/schema_changes.h"
#include "delta/text.h"
#include "engine/delta/assignments.h"
#include "engine/delta/handlers.h"
#include "engine/delta/spark_sql.h"
#include "engine/delta/table_writer.h"
#include "engine/delta/types.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

// Another process took the name first.
delta::Conflict NameTaken(const Target& target) {
  return {ErrorKind::kQuery, "[TABLE_OR_VIEW_ALREADY_EXISTS] {} was created meanwhile",
          target.Text()};
}

[[noreturn]] void ThrowUnnamed(const Error& cause, const catalog::Entry& entry) {
  throw Error(cause.Kind(),
              "{}. The table at '{}' was committed, but has no name yet. Give it one with CREATE "
              "TABLE name LOCATION 'path'",
              cause.what(), entry.location);
}

// `query` has the columns of AS SELECT, if any.
delta::Definition Declared(const Queries& queries, const command::CreateTable& create,
                           const Columns& query) {
  delta::Definition table = delta::Definition::Empty();
  table.metadata.description = create.comment;
  for (const auto& [name, value] : create.properties) table.SetProperty(name, value);
  for (const command::Column& column : create.columns) {
    if (query.empty() || column.type) {
      table.schema.fields.push_back(FieldOf(queries, column));
    } else if (const size_t i = table.schema.fields.size(); i < query.size()) {
      table.schema.fields.push_back(
          delta::PlainField(column.path.back(), ToDeltaType(query[i].type, query[i].name)));
    }
  }
  for (size_t i = create.columns.empty() ? 0 : query.size(); i < query.size(); ++i) {
    table.schema.fields.push_back(
        delta::PlainField(query[i].name, ToDeltaType(query[i].type, query[i].name)));
  }
  for (const command::Column& column : create.partition_by) {
    if (column.type && !table.schema.Find(column.path.back()))
      table.schema.fields.push_back(FieldOf(queries, column));
    table.metadata.partition_columns.push_back(catalog::NameText(column.path));
  }
  for (const command::Check& check : create.checks) AddConstraint(table, check);
  if (!create.cluster_by.empty()) delta::AddFeature(table.protocol, "clustering");
  return table;
}

// Gives a name to a table that is already at a location.
void CheckSameTable(const Queries& queries, const command::CreateTable& create,
                    const delta::Snapshot& existing) {
  const delta::Definition declared = Declared(queries, create, {});
  const delta::Definition& actual = *existing.definition;
  const auto same_property = [&](const auto& property) {
    return actual.Property(property.first) == property.second;
  };
  if ((!create.columns.empty() &&
       delta::TypeName(declared.schema) != delta::TypeName(actual.schema)) ||
      (!create.partition_by.empty() &&
       declared.metadata.partition_columns != actual.metadata.partition_columns) ||
      !std::ranges::all_of(declared.metadata.configuration, same_property)) {
    throw Error(
        ErrorKind::kQuery,
        "[DELTA_CREATE_TABLE_SCHEME_MISMATCH] The table at '{}' has other columns, partitions or "
        "properties: it is {}. Leave them out to use it as it is",
        existing.root, delta::TypeName(actual.schema));
  }
}

Outcome Clone(const Queries& queries, const command::CreateTable& create, TableWriter& writer,
              bool managed) {
  if (create.query || !create.columns.empty() || !create.partition_by.empty() ||
      !create.cluster_by.empty() || create.comment) {
    throw Error(ErrorKind::kQuery, "CLONE and LIKE take only LOCATION and TBLPROPERTIES");
  }
  const std::shared_ptr<delta::Table> table = OpenTable(queries.Context(), create.clone_source);
  const delta::SnapshotPtr source = SnapshotAsOf(queries, *table, create.clone_as_of);
  delta::Transaction& transaction = writer.Transaction();
  const delta::Files replaced = writer.Snapshot() ? writer.Snapshot()->files : delta::Files();
  const bool shallow = create.clone == command::CreateTable::Clone::kShallow;
  if (shallow && !replaced.empty()) {
    throw Error(
        ErrorKind::kUnsupported,
        "[DELTA_UNSUPPORTED_NON_EMPTY_CLONE] A shallow clone cannot replace '{}', which has "
        "rows. TRUNCATE or DROP it first",
        writer.Snapshot()->root);
  }
  if (writer.Snapshot()) writer.DeleteAll();
  delta::CloneDefinition(transaction, *source, create.properties);
  if (create.clone == command::CreateTable::Clone::kLike) {
    writer.Commit({create.replace ? "CREATE OR REPLACE TABLE" : "CREATE TABLE"});
    return {};
  }
  if (shallow) {
    delta::ShareFiles(transaction, *source);
    if (!managed) {
      Lakehouse::Of(queries.Context())
          .WritableNames(queries.Context())
          .NoteClone(transaction.GetTable().Root());
    }
  } else {
    const SessionState& session = SessionState::Of(queries.Context());
    delta::CopyFiles(transaction, *source, [&] { session.ThrowIfInterrupted(); });
  }
  const int64_t size = delta::TotalSize(source->files);
  const int64_t files = std::ssize(source->files);
  delta::Operation operation{"CLONE",
                             {{"source", fmt::format("delta.`{}`", source->root)},
                              {"sourceVersion", std::to_string(source->version)},
                              {"isShallow", shallow ? "true" : "false"}}};
  Outcome outcome =
      Figures(operation, {
                             {size, "source_table_size", "sourceTableSize"},
                             {files, "source_num_of_files", "sourceNumOfFiles"},
                             {std::ssize(replaced), "num_removed_files", "numRemovedFiles"},
                             {shallow ? 0 : files, "num_copied_files", "numCopiedFiles"},
                             {delta::TotalSize(replaced), "removed_files_size", "removedFilesSize"},
                             {shallow ? 0 : size, "copied_files_size", "copiedFilesSize"},
                         });
  writer.Commit(std::move(operation));
  return outcome;
}

Outcome Create(const Queries& queries, const command::CreateTable& create, TableWriter& writer,
               bool managed) {
  const auto define = [&](const Columns& query) {
    delta::Definition table = Declared(queries, create, query);
    if (writer.Snapshot()) delta::InheritIdentity(table, *writer.Snapshot()->definition);
    CheckExpressions(queries, table);
    writer.Redefine(std::move(table));
    SetClustering(writer, create.cluster_by);
  };
  if (writer.Snapshot()) writer.DeleteAll();
  delta::Operation operation;
  Outcome outcome;
  if (create.query) {
    operation.metrics["numOutputRows"] =
        outcome.changed_rows.emplace(writer.Insert(create.query->Copy(), [&](const Columns& query) {
          define(query);
          return RowMapping{MatchColumns(writer.Definition(),
                                         PositionalColumns(writer.Definition(), query.size()))};
        }));
  } else {
    define({});
  }
  const std::string_view replace = create.must_exist ? "REPLACE" : "CREATE OR REPLACE";
  operation.name = fmt::format("{} TABLE{}", create.replace ? replace : "CREATE",
                               create.query ? " AS SELECT" : "");
  std::vector<std::string> clustering;
  for (const command::Name& column : create.cluster_by)
    clustering.push_back(catalog::NameText(column));
  const delta::Metadata& metadata = writer.Definition().metadata;
  operation.parameters = {{"isManaged", managed ? "true" : "false"},
                          {"partitionBy", delta::JsonList(metadata.partition_columns)},
                          {"clusterBy", delta::JsonList(clustering)},
                          {"properties", delta::JsonMap(metadata.configuration)}};
  if (create.comment) operation.parameters["description"] = *create.comment;
  writer.Commit(std::move(operation));
  return outcome;
}

}  // namespace

Outcome WriteOrCreate(const Queries& queries, const Target& target,
                      const std::optional<std::string>& location,
                      const std::function<Outcome(const std::shared_ptr<delta::Table>&)>& write) {
  ClientContext& context = queries.Context();
  Lakehouse& lakehouse = Lakehouse::Of(context);
  std::optional<catalog::Entry> entry;
  if (!target.name.empty() && !target.entry) {
    entry = lakehouse.Names().NewEntry(
        target.name, location ? catalog::Kind::kExternalTable : catalog::Kind::kManagedTable);
    if (location) entry->location = lakehouse.Open(*location)->Root();
    if (location) lakehouse.Names().CheckExternal(entry->location);
    lakehouse.WritableNames(context);
  }
  const std::shared_ptr<delta::Table> table =
      entry ? lakehouse.Open(entry->location) : OpenTable(context, target);
  if (location && table->Root() != lakehouse.Open(*location)->Root()) {
    throw Error(ErrorKind::kQuery, "[DELTA_TABLE_LOCATION_MISMATCH] {} is at '{}', not at '{}'",
                target.Text(), table->Root(), *location);
  }
  storage::Storage& storage = table->GetLog().Storage();
  if (!storage.List(table->Root()).empty() && !storage.Examine(table->GetLog().Folder())) {
    throw Error(
        ErrorKind::kQuery,
        "[DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION] '{}' has other files in it. Choose an "
        "empty folder, or use CONVERT TO DELTA",
        table->Root());
  }
  if (!entry) return write(table);

  std::optional<catalog::Catalog::Claim> claim;
  if (entry->IsManaged()) claim.emplace(lakehouse.Names(), *entry);
  Outcome outcome;
  try {
    outcome = write(table);
  } catch (const delta::UnsyncedCommit& error) {
    if (claim) throw Error(error.Cause());  // without a name it is deleted
    ThrowUnnamed(error.Cause(), *entry);
  }
  try {
    if (!lakehouse.Names().Create(*entry)) throw NameTaken(target);
  } catch (const Error& error) {
    if (claim || lakehouse.Names().Find(entry->name)) throw;
    ThrowUnnamed(error, *entry);
  }
  return outcome;
}

Outcome Run(const Queries& queries, const Target& target, const command::CreateTable& create) {
  const auto taken = [&] {
    if (create.if_not_exists) return Outcome();
    throw Error(ErrorKind::kQuery,
                "[TABLE_OR_VIEW_ALREADY_EXISTS] {} already exists. Use CREATE OR REPLACE TABLE, or "
                "IF NOT EXISTS",
                target.Text());
  };
  if (target.entry && !create.replace) return taken();
  if (create.must_exist) OpenTable(queries.Context(), target)->Latest();
  return WriteOrCreate(
      queries, target, create.location, [&](const std::shared_ptr<delta::Table>& table) {
        const delta::SnapshotPtr existing = ReadSet::Of(queries.Context()).Find(*table);
        if (existing && !create.replace) {
          if (target.name.empty()) return taken();
          if (create.query || !create.clone_source.empty()) {
            throw Error(
                ErrorKind::kQuery,
                "[DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION] There is a table at '{}' already. "
                "To name it as it is, give only the LOCATION. CREATE OR REPLACE replaces it",
                table->Root());
          }
          CheckSameTable(queries, create, *existing);
          return Outcome();
        }
        if (!existing && create.location && create.columns.empty() && !create.query &&
            create.clone_source.empty())
          table->Latest();
        TableWriter writer(queries, table, existing);
        const bool managed = target.entry ? target.entry->kind == catalog::Kind::kManagedTable
                                          : !target.name.empty() && !create.location;
        if (!create.clone_source.empty()) return Clone(queries, create, writer, managed);
        return Create(queries, create, writer, managed);
      });
}

}  // namespace lakelet::engine
