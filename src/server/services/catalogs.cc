// Unity Catalog's metastore, catalogs, schemas and volumes, and its temporary credentials.

#include "base/clock.h"
#include "server/services.h"
#include "server/services/unity.h"

namespace lakelet::server {
namespace {

using catalog::Entry;
using catalog::Kind;

Json ShowCatalog(const Entry& entry, Call& /*call*/) {
  return With({{"catalog_type", "MANAGED_CATALOG"}, {"isolation_mode", "OPEN"}},
              ShowEntry(kCatalog, entry));
}

Json ShowSchema(const Entry& entry, Call& /*call*/) {
  return With(ShowEntry(kSchema, entry), {{"catalog_type", "MANAGED_CATALOG"}});
}

Json ShowVolume(const Entry& entry, Call& /*call*/) {
  return With(ShowEntry(kVolume, entry),
              {{"volume_type", entry.IsManaged() ? "MANAGED" : "EXTERNAL"}});
}

Entry CreateCatalog(catalog::Catalog& names, const Json& request) {
  // Scripts written for a workspace that starts without `main` create it, which works once.
  const catalog::Name name = {RequiredText(request, "name")};
  if (name[0] == catalog::kDefaultCatalog && names.Require(name).details.empty())
    return Update(names, kCatalog, name, request);
  Entry entry = NewEntry(names, kCatalog, Kind::kCatalog, request);
  Create(names, kCatalog, entry);
  return entry;
}

Entry CreateVolume(catalog::Catalog& names, const Json& request) {
  const bool managed = Choice(request, "volume_type", "MANAGED EXTERNAL") == "MANAGED";
  if (managed && !Text(request, "storage_location").empty())
    throw Invalid("A MANAGED volume takes no storage_location");
  Entry entry =
      NewEntry(names, kVolume, managed ? Kind::kManagedVolume : Kind::kExternalVolume, request);
  if (!managed) entry.location = ExternalLocation(names, RequiredText(request, "storage_location"));
  Create(names, kVolume, entry);
  return entry;
}

Json Metastore(catalog::Catalog& names) {
  const int64_t created = names.Require({std::string(catalog::kDefaultCatalog)}).created_ms;
  return {{"metastore_id", kMetastoreId},
          {"global_metastore_id", fmt::format("local:local:{}", kMetastoreId)},
          {"name", "lakelet"},
          {"cloud", "local"},
          {"region", "local"},
          {"storage_root", names.Home()},
          {"owner", kUserName},
          {"created_by", kUserName},
          {"created_at", created},
          {"delta_sharing_scope", "INTERNAL"},
          {"external_access_enabled", true},
          {"privilege_model_version", "1.0"}};
}

// Local files need no credential, but delta-rs refuses a reply that has none.
Json Credential(const std::string& url) {
  constexpr int64_t kHourMs = 3'600'000;
  return {{"url", url},
          {"expiration_time", NowMs() + kHourMs},
          {"aws_temp_credentials",
           {{"access_key_id", "unused"},
            {"secret_access_key", "unused"},
            {"session_token", "unused"}}}};
}

Json CredentialFor(catalog::Catalog& names, const Securable& sort, const Json& request) {
  const std::string id = RequiredText(request, fmt::format("{}_id", sort.noun));
  for (const Entry& catalog : names.List({})) {
    for (const Entry& schema : names.List(catalog.name)) {
      for (const Entry& entry : names.List(schema.name, sort.space)) {
        if (entry.id != id || entry.location.empty()) continue;
        return Credential(entry.location.starts_with('/') ? "file://" + entry.location
                                                          : entry.location);
      }
    }
  }
  throw Missing("No {} with files has the id {}", sort.noun, id);
}

}  // namespace

void AddCatalogs(Router& router, Context& context) {
  catalog::Catalog& names = context.names;
  AddEntryRoutes(router, names, kCatalog, ShowCatalog);
  AddEntryRoutes(router, names, kSchema, ShowSchema);
  AddEntryRoutes(router, names, kVolume, ShowVolume);
  router.Add("POST /unity-catalog/catalogs",
             [&](Call& call) { return ShowCatalog(CreateCatalog(names, call.Body()), call); });
  router.Add("POST /unity-catalog/schemas", [&](Call& call) {
    const Entry entry = NewEntry(names, kSchema, Kind::kSchema, call.Body());
    Create(names, kSchema, entry);
    return ShowSchema(entry, call);
  });
  router.Add("POST /unity-catalog/volumes",
             [&](Call& call) { return ShowVolume(CreateVolume(names, call.Body()), call); });

  router.Add("GET /unity-catalog/current-metastore-assignment", [](Call& /*call*/) {
    return Json{{"workspace_id", kWorkspaceId},
                {"metastore_id", kMetastoreId},
                {"default_catalog_name", catalog::kDefaultCatalog}};
  });
  router.Add("GET /unity-catalog/metastore_summary",
             [&](Call& /*call*/) { return Metastore(names); });
  router.Add("GET /unity-catalog/metastores", [&](Call& /*call*/) {
    return Listing("metastores", Json::array({Metastore(names)}));
  });
  router.Add("GET /unity-catalog/metastores/{}", [&](Call& call) {
    if (call.Part() != kMetastoreId) throw Missing("Metastore '{}' does not exist.", call.Part());
    return Metastore(names);
  });

  router.Add("POST /unity-catalog/temporary-table-credentials",
             [&](Call& call) { return CredentialFor(names, kTable, call.Body()); });
  router.Add("POST /unity-catalog/temporary-volume-credentials",
             [&](Call& call) { return CredentialFor(names, kVolume, call.Body()); });
  router.Add("POST /unity-catalog/temporary-path-credentials",
             [](Call& call) { return Credential(RequiredText(call.Body(), "url")); });
}

}  // namespace lakelet::server
