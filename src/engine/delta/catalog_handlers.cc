// Statements that change only the catalog, or the session's place in it.

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "engine/delta/catalog_adapter.h"
#include "engine/delta/handlers.h"

namespace lakelet::engine {
namespace {

void RefusePath(const Target& target, std::string_view statement) {
  if (!target.name.empty()) return;
  throw Error(ErrorKind::kQuery,
              "{} takes a name in the catalog, and never deletes the files at a path such as '{}'",
              statement, target.location);
}

catalog::Name NamespaceName(ClientContext& context, const command::Name& name, bool is_catalog) {
  return is_catalog ? catalog::Name{catalog::NameText(name)} : FullSchemaName(context, name);
}

// A view may be read from any schema, so it names its tables as they were meant when it was made.
void QualifyTables(ClientContext& context, duckdb::QueryNode& query) {
  duckdb::identifier_set_t local_names = LocalNames(query);
  VisitRelations(query, [&](duckdb::TableRef& relation) {
    if (relation.type != duckdb::TableReferenceType::BASE_TABLE) return;
    auto& table = relation.Cast<duckdb::BaseTableRef>();
    const std::vector<std::string> parts = PartsOf(table.GetQualifiedName());
    if (parts.size() == 1 && local_names.contains(table.Table())) return;
    const std::optional<Target> target = Resolve(context, parts);
    if (!target) {
      throw Error(ErrorKind::kQuery,
                  "[INVALID_TEMP_OBJ_REFERENCE] {} is not in the catalog, and a stored view would "
                  "outlive it. Use CREATE TEMP VIEW",
                  catalog::NameText(parts));
    }
    if (target->entry) table.SetQualifiedName(NameOf(target->entry->name));
    if (target->name.empty()) table.SetTable(Identifier(OpenTable(context, *target)->Root()));
  });
}

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const duckdb::CreateViewInfo& view) {
  RefusePath(target, "CREATE VIEW");
  if (target.entry && view.on_conflict == duckdb::OnCreateConflict::IGNORE_ON_CONFLICT) return {};
  Lakehouse& lakehouse = Lakehouse::Of(queries.Context());
  catalog::Entry entry = lakehouse.Names().NewEntry(target.name, catalog::Kind::kView);
  queries.Describe(view.query->node->Copy());
  if (view.tags.contains("dialect")) {  // whose reader has checked the text that it keeps
    entry.definition = view.sql;
    entry.dialect = view.tags.at("dialect");
    if (!view.comment.IsNull()) entry.comment = view.comment.ToString();
  } else {
    const auto stored = view.Copy();
    stored->SetQualifiedName(NameOf({target.name.back()}));
    stored->on_conflict = duckdb::OnCreateConflict::ERROR_ON_CONFLICT;
    QualifyTables(queries.Context(), *stored->Cast<duckdb::CreateViewInfo>().query->node);
    entry.definition = stored->ToString();
    entry.dialect = "duckdb";
  }
  if (!lakehouse.WritableNames(queries.Context())
           .Create(entry, view.on_conflict == duckdb::OnCreateConflict::REPLACE_ON_CONFLICT)) {
    throw Error(ErrorKind::kQuery, "[TABLE_OR_VIEW_ALREADY_EXISTS] {} already exists",
                target.Text());
  }
  return {};
}

Outcome Run(const Queries& queries, const Target& target, const duckdb::DropInfo& drop) {
  RefusePath(target, "DROP");
  if (!target.entry && drop.if_not_found == duckdb::OnEntryNotFound::RETURN_NULL) return {};
  catalog::Catalog& names = Lakehouse::Of(queries.Context()).Names();
  const bool is_table = names.Require(target.name).IsTable();
  if (is_table != (drop.type == duckdb::CatalogType::TABLE_ENTRY)) {
    throw Error(ErrorKind::kQuery, "[WRONG_COMMAND_FOR_OBJECT_TYPE] For {}, use DROP {}",
                target.Text(), is_table ? "TABLE" : "VIEW");
  }
  names.Drop(target.name, /*cascade=*/false);
  names.Purge(NowMs() - catalog::Catalog::kUndropMs);
  return {};
}

Outcome Run(const Queries& queries, const Target& target, const command::Undrop& /*undrop*/) {
  RefusePath(target, "UNDROP");
  Lakehouse::Of(queries.Context()).WritableNames(queries.Context()).Undrop(target.name);
  return {};
}

Outcome Run(const Queries& queries, const command::CreateNamespace& create) {
  ClientContext& context = queries.Context();
  Lakehouse& lakehouse = Lakehouse::Of(context);
  const catalog::Name name = NamespaceName(context, create.name, create.is_catalog);
  catalog::Entry entry = lakehouse.Names().NewEntry(
      name, create.is_catalog ? catalog::Kind::kCatalog : catalog::Kind::kSchema);
  entry.comment = create.comment;
  const bool created =
      IsOurCatalog(context, name[0]) && lakehouse.WritableNames(context).Create(entry);
  if (!created && !create.if_not_exists) {
    throw Error(ErrorKind::kQuery, "[{}_ALREADY_EXISTS] {} already exists",
                create.is_catalog ? "CATALOG" : "SCHEMA", catalog::NameText(name));
  }
  return {};
}

Outcome Run(const Queries& queries, const command::DropNamespace& drop) {
  catalog::Catalog& names = Lakehouse::Of(queries.Context()).Names();
  const catalog::Name name = NamespaceName(queries.Context(), drop.name, drop.is_catalog);
  if (!drop.if_exists || names.Find(name)) names.Drop(name, drop.cascade);
  if (drop.is_catalog && Identifier(name[0]) == FullSchemaName(queries.Context(), {})[0])
    UseDefaultSchema(queries.Context());
  return {};
}

Outcome ShowTables(ClientContext& context) {
  std::set<std::pair<std::string, std::string>> schemas;
  for (const duckdb::CatalogSearchEntry& entry : context.client_data->catalog_search_path->Get()) {
    schemas.emplace(
        entry.GetCatalog().empty() ? FullSchemaName(context, {})[0] : TextOf(entry.GetCatalog()),
        TextOf(entry.GetSchema()));
  }
  std::multiset<std::string> names;
  for (const auto& [database, schema] : schemas) {
    if (database == SYSTEM_CATALOG) continue;
    if (IsOurCatalog(context, database)) {
      for (const catalog::Entry& entry : Lakehouse::Of(context).Names().List({database, schema})) {
        names.insert(entry.name.back());
      }
      continue;
    }
    InTransaction(context, [&, &database = database, &schema = schema] {
      auto found = duckdb::Catalog::GetSchema(context, Identifier(database), Identifier(schema),
                                              duckdb::OnEntryNotFound::RETURN_NULL);
      if (!found) return;
      found->Scan(context, duckdb::CatalogType::TABLE_ENTRY, [&](duckdb::CatalogEntry& entry) {
        if (!entry.internal) names.insert(TextOf(entry.name));
      });
    });
  }
  Rows rows{.columns = {{"name", LogicalType::VARCHAR}}};
  for (const std::string& name : names) rows.values.push_back({name});
  return {.rows = std::move(rows)};
}

std::optional<Outcome> Run(const Queries& queries, const command::Use& use) {
  ClientContext& context = queries.Context();
  catalog::Catalog& names = Lakehouse::Of(context).Names();
  catalog::Name name = FullSchemaName(context, use.name);
  if (use.name.size() == 1 && (use.is_catalog || !names.Find(name))) {
    if (!IsOurCatalog(context, use.name[0])) return std::nullopt;
    if (use.is_catalog || names.Find(use.name))
      name = {names.Require(use.name).name[0], std::string(catalog::kDefaultSchema)};
  }
  if (!IsOurCatalog(context, name[0])) return std::nullopt;
  name = names.Require(name).name;
  context.client_data->catalog_search_path->Set(
      duckdb::CatalogSearchEntry(Identifier(name[0]), Identifier(name[1])),
      duckdb::CatalogSetPathType::SET_DIRECTLY);
  return Outcome();
}

}  // namespace lakelet::engine
