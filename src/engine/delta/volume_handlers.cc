// Volumes, LIST and grants.

#include <duckdb/main/settings.hpp>

#include "base/clock.h"
#include "catalog/mounts.h"
#include "delta/paths.h"
#include "engine/delta/handlers.h"

namespace lakelet::engine {
namespace {

using catalog::Space;

Rows TextColumns(std::initializer_list<const char*> names) {
  Rows rows;
  for (const char* name : names) rows.columns.emplace_back(name, LogicalType::VARCHAR);
  return rows;
}

// Of something that is inside a schema.
catalog::Name FullName(ClientContext& context, const command::Name& name) {
  catalog::Name full = FullSchemaName(context, {name.begin(), name.end() - 1});
  full.push_back(name.back());
  return full;
}

void Create(ClientContext& context, const catalog::Name& name, const command::Volume& volume) {
  catalog::Catalog& names = Lakehouse::Of(context).Names();
  catalog::Entry entry = names.NewEntry(
      name, volume.location ? catalog::Kind::kExternalVolume : catalog::Kind::kManagedVolume);
  entry.comment = volume.comment;
  if (volume.location) {
    entry.location = delta::CanonicalRoot(catalog::LocalPath(names, *volume.location));
    names.CheckExternal(entry.location);
  }
  if (!Lakehouse::Of(context).WritableNames(context).Create(entry) && !volume.optional) {
    throw Error(ErrorKind::kQuery, "[VOLUME_ALREADY_EXISTS] {} already exists",
                catalog::NameText(name));
  }
}

// Nothing for the metastore.
std::optional<catalog::Entry> Securable(ClientContext& context, const command::Grants& grants) {
  catalog::Catalog& names = Lakehouse::Of(context).Names();
  if (grants.type == "METASTORE") return std::nullopt;
  if (grants.type == "CATALOG") return names.Require({catalog::NameText(grants.name)});
  if (grants.type == "SCHEMA" || grants.type == "DATABASE")
    return names.Require(FullSchemaName(context, grants.name));
  const Space space = grants.type == "FUNCTION" ? Space::kFunctions : Space::kRelations;
  return names.Require(FullName(context, grants.name),
                       grants.type == "VOLUME" ? Space::kVolumes : space);
}

}  // namespace

Outcome Run(const Queries& queries, const command::Volume& volume) {
  using Verb = command::Volume::Verb;
  ClientContext& context = queries.Context();
  catalog::Catalog& names = Lakehouse::Of(context).Names();
  if (volume.verb == Verb::kShow) {
    Rows rows = TextColumns({"database", "volume_name"});
    const catalog::Name schema = names.Require(FullSchemaName(context, volume.name)).name;
    for (const catalog::Entry& entry : names.List(schema, Space::kVolumes))
      rows.values.push_back({entry.name[1], entry.name[2]});
    return {.rows = std::move(rows)};
  }
  const catalog::Name name = FullName(context, volume.name);
  if (volume.verb == Verb::kDescribe) {
    const catalog::Entry entry = names.Require(name, Space::kVolumes);
    Rows rows =
        TextColumns({"name", "catalog", "database", "storage_location", "volume_type", "comment"});
    rows.values.push_back({entry.name[2], entry.name[0], entry.name[1], entry.location,
                           entry.IsManaged() ? "MANAGED" : "EXTERNAL", entry.comment});
    return {.rows = std::move(rows)};
  }
  if (volume.verb == Verb::kCreate) {
    Create(context, name, volume);
  } else if (!volume.optional || names.Find(name, Space::kVolumes)) {
    names.Drop(name, /*cascade=*/false, Space::kVolumes);
    names.Purge(NowMs() - catalog::Catalog::kUndropMs);
  }
  return {};
}

Outcome Run(const Queries& queries, const command::ListFiles& list) {
  if (!duckdb::Settings::Get<duckdb::EnableExternalAccessSetting>(queries.Context()))
    throw Error(ErrorKind::kQuery, "LIST cannot read folders while enable_external_access is off");
  storage::Storage& storage = storage::LocalStorage();
  const std::string local = catalog::LocalPath(Lakehouse::Of(queries.Context()).Names(), list.path);
  if (!storage.Examine(local))
    throw Error(ErrorKind::kNotFound, "[PATH_NOT_FOUND] '{}' does not exist", list.path);

  Rows rows = TextColumns({"path", "name"});
  rows.columns.emplace_back("size", LogicalType::BIGINT);
  rows.columns.emplace_back("modification_time", LogicalType::BIGINT);
  const auto add = [&](const std::string& path, const std::string& name, const std::string& file) {
    if (const std::optional<storage::FileVersion> version = storage.Examine(file)) {
      rows.values.push_back({path, name, Value::BIGINT(name.ends_with('/') ? 0 : version->size),
                             Value::BIGINT(version->modified_ns / 1'000'000)});
    }
  };
  if (!storage.Examine(local + "/.")) add(list.path, local.substr(local.rfind('/') + 1), local);
  std::vector<storage::FolderEntry> entries = storage.List(local);
  std::ranges::sort(entries, {}, &storage::FolderEntry::name);
  const std::string folder = list.path.ends_with('/') ? list.path : list.path + "/";
  for (auto& [name, kind] : entries) {
    if (kind == storage::EntryKind::kFolder) name += '/';
    add(folder + name, name, local + "/" + name);
  }
  return {.rows = std::move(rows)};
}

Outcome Run(const Queries& queries, const command::Grants& grants) {
  using Verb = command::Grants::Verb;
  ClientContext& context = queries.Context();
  // Until there is a home, `main` has no id of its own.
  catalog::Catalog& names = grants.verb == Verb::kShow
                                ? Lakehouse::Of(context).Names()
                                : Lakehouse::Of(context).WritableNames(context);
  const catalog::Entry entry = Securable(context, grants).value_or(catalog::Entry());
  if (grants.verb != Verb::kShow) {
    std::vector<catalog::Grant> revoked;
    std::vector<catalog::Grant> granted;
    for (const std::string& privilege : grants.privileges)
      (grants.verb == Verb::kGrant ? granted : revoked).push_back({grants.principal, privilege});
    names.ChangeGrants(entry.id, revoked, granted);
    return {};
  }
  Rows rows = TextColumns({"Principal", "ActionType", "ObjectType", "ObjectKey"});
  for (auto& [principal, privilege] : names.Grants(entry.id)) {
    std::ranges::replace(privilege, '_', ' ');
    if (grants.principal.empty() || principal == grants.principal)
      rows.values.push_back({principal, privilege, grants.type, catalog::NameText(entry.name)});
  }
  return {.rows = std::move(rows)};
}

}  // namespace lakelet::engine
