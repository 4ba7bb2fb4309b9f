// Unity Catalog's grants, which are stored and inherited, but not enforced.

#include <map>

#include "server/services.h"
#include "server/services/unity.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// The metastore is an entry without an id or a name.
catalog::Entry SecurableOf(Call& call, catalog::Catalog& names) {
  const std::string type = Lower(call.Part(0));
  for (const Securable& sort : {kCatalog, kSchema, kTable, kVolume, kFunction}) {
    if (type == sort.noun) return Require(names, sort, ParseName(sort, call.Part(1)));
  }
  if (type != "metastore") throw Unimplemented("Lakelet has no securables of the type {}", type);
  if (call.Part(1) != kMetastoreId) throw Missing("Metastore '{}' does not exist.", call.Part(1));
  return {};
}

Json List(Call& call, catalog::Catalog& names, bool effective, const std::string& list) {
  const catalog::Entry entry = SecurableOf(call, names);
  std::map<std::string, Json> privileges;
  for (const auto& [principal, privilege] : names.Grants(entry.id))
    privileges[principal].push_back(effective ? Json{{"privilege", privilege}} : Json(privilege));
  for (catalog::Name above = entry.name; effective && above.size() > 1;) {
    above.pop_back();
    for (const auto& [principal, privilege] : names.Grants(names.Require(above).id)) {
      privileges[principal].push_back(
          {{"privilege", privilege},
           {"inherited_from_type", above.size() == 1 ? "CATALOG" : "SCHEMA"},
           {"inherited_from_name", catalog::NameText(above)}});
    }
  }
  const std::string wanted = Text(call.Query(), "principal");
  std::vector<std::string> principals;
  for (const auto& [principal, held] : privileges) {
    if (wanted.empty() || principal == wanted) principals.push_back(principal);
  }
  return Page(call, list, principals, [&](size_t i) {
    return Json{{"principal", principals[i]}, {"privileges", privileges[principals[i]]}};
  });
}

void Change(Call& call, catalog::Catalog& names) {
  std::vector<catalog::Grant> revoked;
  std::vector<catalog::Grant> granted;
  for (const Json& change : Items(call.Body(), "changes")) {
    const std::string principal = RequiredText(change, "principal");
    for (const Json& name : Items(change, "remove"))
      revoked.push_back({principal, name.get<std::string>()});
    for (const Json& name : Items(change, "add"))
      granted.push_back({principal, name.get<std::string>()});
  }
  names.ChangeGrants(SecurableOf(call, names).id, revoked, granted);
}

}  // namespace

void AddGrants(Router& router, Context& context) {
  catalog::Catalog& names = context.names;
  const auto add_list = [&](const char* path, bool effective, const char* list) {
    router.Add(
        fmt::format("GET /unity-catalog/{}/{{}}/{{}}", path),
        [&names, effective, list](Call& call) { return List(call, names, effective, list); });
  };
  add_list("permissions", false, "privilege_assignments");
  add_list("privilege-assignments", false, "privilege_assignments");
  add_list("effective-permissions", true, "privilege_assignments");
  add_list("effective-privilege-assignments", true, "effective_privilege_assignments");
  router.Add("PATCH /unity-catalog/permissions/{}/{}", [&](Call& call) {
    Change(call, names);
    if (Flag(call.Body(), "omit_permissions_in_response")) return Json::object();
    return List(call, names, false, "privilege_assignments");
  });
}

}  // namespace lakelet::server
