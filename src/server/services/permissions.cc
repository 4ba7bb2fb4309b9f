// The access control lists of workspace objects, which are stored, but not enforced.

#include <algorithm>

#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kPermissions = "permissions";
constexpr const char* kPrincipals = "user_name group_name service_principal_name";

struct ObjectType {
  const char* path;
  const char* name;
  const char* levels;
};

constexpr const char* kDocumentLevels = "CAN_READ CAN_RUN CAN_EDIT CAN_MANAGE";
constexpr const char* kSqlLevels = "CAN_VIEW CAN_RUN CAN_EDIT CAN_MANAGE";
constexpr const char* kWarehouseLevels = "CAN_VIEW CAN_USE CAN_MONITOR CAN_MANAGE IS_OWNER";

constexpr auto kTypes = std::to_array<ObjectType>({
    {"alerts", "alert", kSqlLevels},
    {"alertsv2", "alertv2", kDocumentLevels},
    {"authorization", "tokens", "CAN_USE CAN_MANAGE"},
    {"cluster-policies", "cluster-policy", "CAN_USE"},
    {"clusters", "cluster", "CAN_ATTACH_TO CAN_RESTART CAN_MANAGE"},
    {"dashboards", "dashboard", kDocumentLevels},
    {"dbsql-dashboards", "dashboard", kSqlLevels},
    {"directories", "directory", kDocumentLevels},
    {"files", "file", kDocumentLevels},
    {"instance-pools", "instance-pool", "CAN_ATTACH_TO CAN_MANAGE"},
    {"jobs", "job", "CAN_VIEW CAN_MANAGE_RUN CAN_MANAGE IS_OWNER"},
    {"notebooks", "notebook", kDocumentLevels},
    {"queries", "query", kSqlLevels},
    {"repos", "repo", kDocumentLevels},
    {"warehouses", "warehouses", kWarehouseLevels},
});

const ObjectType& TypeOf(Call& call) {
  const auto* type = std::ranges::find_if(
      kTypes, [&](const ObjectType& each) { return call.Part(0) == each.path; });
  if (type == kTypes.end()) throw Unimplemented("Lakelet does not implement {}", call.Http().path);
  return *type;
}

std::string ObjectId(Call& call) {
  return fmt::format("/{}/{}", TypeOf(call).path, call.Part(1));
}

// Until it is changed, an object is its creator's.
Json Entries(Call& call, Store& store) {
  const Json stored = store.Find(kPermissions, ObjectId(call));
  if (!stored.is_null()) return Items(stored, "entries");
  return Json::array({Json{{"user_name", kUserName}, {"permission_level", "CAN_MANAGE"}}});
}

Json Show(Call& call, const Json& entries) {
  const Json admins = {{"group_name", "admins"}};
  const Json inherited = {
      {"permission_level", "CAN_MANAGE"},
      {"inherited", true},
      {"inherited_from_object", Json::array({fmt::format("/{}/", TypeOf(call).path)})}};
  std::vector<Json> list;
  const auto add = [&](const Json& principal, const Json& permission) {
    auto shown = std::ranges::find_if(
        list, [&](const Json& each) { return Only(each, kPrincipals) == principal; });
    if (shown == list.end()) shown = list.insert(shown, principal);
    (*shown)["all_permissions"].push_back(permission);
  };
  for (const Json& entry : entries)
    add(Only(entry, kPrincipals), With(Only(entry, "permission_level"), {{"inherited", false}}));
  add(admins, inherited);
  return {{"object_id", ObjectId(call)},
          {"object_type", TypeOf(call).name},
          {"access_control_list", list}};
}

// Any type's level is taken for any other, since scripts written for emulators mix them.
void CheckEntry(const Json& entry) {
  const std::string level = RequiredText(entry, "permission_level");
  if (std::ranges::none_of(kTypes,
                           [&](const ObjectType& type) { return IsOneOf(level, type.levels); }))
    throw Invalid("{} is not a permission level", level);
  if (Only(entry, kPrincipals).size() != 1)
    throw Invalid("Each entry has exactly one of: {}", kPrincipals);
}

Json Change(Call& call, Store& store, bool replace) {
  const Json& changes = Items(call.Body(), "access_control_list");
  if (changes.size() > 1000) throw Invalid("An access control list has at most 1000 entries");
  Json entries = Json::array();
  store.Transact([&] {
    if (!replace) entries = Entries(call, store);
    for (const Json& change : changes) {
      CheckEntry(change);
      const Json principal = Only(change, kPrincipals);
      std::erase_if(entries.get_ref<Json::array_t&>(),
                    [&](const Json& old) { return Only(old, kPrincipals) == principal; });
      entries.push_back(With(principal, Only(change, "permission_level")));
    }
    store.Put(kPermissions, ObjectId(call), {{"entries", entries}});
  });
  return Show(call, entries);
}

}  // namespace

void AddPermissions(Router& router, Context& context) {
  Store& store = context.store;
  for (const std::string path : {" /permissions/{}/{}", " /permissions/sql/{}/{}"}) {
    router.Add("GET" + path, [&](Call& call) { return Show(call, Entries(call, store)); });
    router.Add("PUT" + path, [&](Call& call) { return Change(call, store, true); });
    router.Add("PATCH" + path, [&](Call& call) { return Change(call, store, false); });
    router.Add("GET" + path + "/permissionLevels", [](Call& call) {
      Json levels = Json::array();
      for (const std::string& level : Split(TypeOf(call).levels, ' '))
        levels.push_back({{"permission_level", level}, {"description", level}});
      return Listing("permission_levels", std::move(levels));
    });
  }
}

}  // namespace lakelet::server
