// Users, groups and service principals. They are records: none of them can sign in.

#include <algorithm>

#include "base/uuid.h"
#include "server/records.h"
#include "server/services.h"
#include "server/services/scim_paths.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kUser = "user";
constexpr const char* kGroup = "group";
constexpr const char* kServicePrincipal = "service principal";

bool HasMember(const Json& group, const std::string& id) {
  const Json& members = Items(group, "members");
  return std::any_of(members.begin(), members.end(),
                     [&](const Json& member) { return Text(member, "value") == id; });
}

void SetMember(Store& store, Json group, const std::string& id, bool is_member) {
  if (HasMember(group, id) == is_member) return;
  group.emplace("members", Json::array());
  ApplyScimOperation(
      group,
      {{"op", is_member ? "add" : "remove"}, {"path", "members"}, {"value", {{"value", id}}}});
  store.Put(kGroup, Text(group, "id"), group);
}

// Only groups know their members, so a record's own `groups` is taken as a request to join them.
void Settle(Store& store, Json& record) {
  for (const Json& joined : Items(record, "groups")) {
    const Json group = store.Find(kGroup, Text(joined, "value"));
    if (group.is_null()) throw Invalid("Group {} does not exist", Text(joined, "value"));
    SetMember(store, group, Text(record, "id"), true);
  }
  record.erase("groups");
  Items(record, "members");
  HasMember(record, "");  // which checks their types
  // Some identity providers send it as a string.
  if (record.contains("active")) record["active"] = Flag(record, "active");
}

void AddRelatives(Store& store, Json& record) {
  for (const Json& group : store.List(kGroup)) {
    if (!HasMember(group, Text(record, "id"))) continue;
    record["groups"].push_back({{"value", Field(group, "id")},
                                {"display", Field(group, "displayName")},
                                {"type", "direct"},
                                {"$ref", "Groups/" + Text(group, "id")}});
  }
  if (Items(record, "members").empty()) return static_cast<void>(record.erase("members"));
  for (Json& member : record["members"]) {
    for (const char* kind : {kUser, kGroup, kServicePrincipal}) {
      const Json found = store.Find(kind, Text(member, "value"));
      if (found.contains("displayName")) member.emplace("display", Field(found, "displayName"));
    }
  }
}

RecordKind KindOf(Store& store, const char* noun, const std::string& type, const char* name) {
  return {.noun = noun,
          .new_id = [] { return std::to_string(RandomNumber()); },
          .unique = name,
          .defaults = type == "Group" ? Json{{"meta", {{"resourceType", "WorkspaceGroup"}}}}
                                      : Json{{"active", true}},
          .change =
              [type] {
                return Json{
                    {"schemas", Json::array({"urn:ietf:params:scim:schemas:core:2.0:" + type})}};
              },
          .hidden = "password",
          .taken_status = 409,
          .settle =
              [&store, type, name](Json& record, const Json& old) {
                if (type == "ServicePrincipal")
                  record.emplace(name, Text(old, name, UuidText(RandomUuid())));
                RequiredText(record, name);
                Settle(store, record);
              },
          .on_show = [&store](Json& record) { AddRelatives(store, record); },
          .on_delete =
              [&store](const Json& record) {
                if (Number(record, "id") == kUserId)
                  throw Invalid("The one who calls cannot be deleted");
                for (const Json& group : store.List(kGroup))
                  SetMember(store, group, Text(record, "id"), false);
              }};
}

Json WithAttributes(Json resource, const Json& query) {
  const auto names = [&](const char* field) {
    std::string list = Text(query, field);
    std::ranges::replace(list, ',', ' ');
    return list;
  };
  if (!names("attributes").empty()) resource = Only(resource, "id schemas " + names("attributes"));
  return Without(std::move(resource), names("excludedAttributes"));
}

Json List(const Records& records, const Json& query) {
  const ScimFilter filter(Text(query, "filter"));
  std::vector<Json> all;
  for (const Json& record : records.All()) {
    if (Json shown = records.Show(record); filter.Matches(shown)) all.push_back(std::move(shown));
  }
  if (const std::string by = Text(query, "sortBy"); !by.empty()) {
    std::ranges::stable_sort(all, {},
                             [&](const Json& each) { return Lower(Dump(Field(each, by))); });
    if (Text(query, "sortOrder") == "descending") std::ranges::reverse(all);
  }
  const int64_t start = std::max<int64_t>(Number(query, "startIndex").value_or(1), 1);
  const int64_t count = Number(query, "count").value_or(INT64_MAX);
  Json page = Json::array();
  for (int64_t i = start - 1; i < std::ssize(all) && std::ssize(page) < count; ++i)
    page.push_back(WithAttributes(std::move(all[i]), query));
  return With(Listing("Resources", page),
              {{"schemas", Json::array({"urn:ietf:params:scim:api:messages:2.0:ListResponse"})},
               {"totalResults", all.size()},
               {"startIndex", start},
               {"itemsPerPage", page.size()}});
}

void AddRoutes(Router& router, const Records& records, const std::string& type) {
  const std::string base = "/preview/scim/v2/" + type + "s";
  router.Add("GET " + base, [=](Call& call) { return List(records, call.Query()); });
  router.Add("PATCH " + base + "/{}", [=](Call& call) {
    const Json& operations = Items(call.Body(), "Operations");
    if (operations.empty()) throw Invalid("A patch needs at least one item in Operations");
    return records.Show(records.Change(call.Part(), [&](Json& record) {
      for (const Json& operation : operations) ApplyScimOperation(record, operation);
    }));
  });
  records.AddResourceRoutes(router, base);
}

}  // namespace

void AddScim(Router& router, Context& context) {
  Store& store = context.store;
  const Records users(store, KindOf(store, kUser, "User", "userName"));
  const Records groups(store, KindOf(store, kGroup, "Group", "displayName"));
  AddRoutes(router, users, "User");
  AddRoutes(router, groups, "Group");
  AddRoutes(router, {store, KindOf(store, kServicePrincipal, "ServicePrincipal", "applicationId")},
            "ServicePrincipal");

  const std::string me = std::to_string(kUserId);
  store.Transact([&] {
    if (!store.Find(kUser, me).is_null()) return;
    const Json email = {{"value", kUserName}, {"type", "work"}, {"primary", true}};
    store.Put(kUser, me, {{"id", me}});
    users.Replace(me, {{"userName", kUserName},
                       {"displayName", "Lakelet User"},
                       {"emails", Json::array({email})}});
    for (const char* name : {"admins", "users"})
      SetMember(store, groups.Create({{"displayName", name}}), me, true);
  });
  router.Add("GET /preview/scim/v2/Me", [=](Call& call) {
    Reply reply = WithAttributes(users.Show(users.Get(me)), call.Query());
    reply.http.headers.emplace_back("X-Databricks-Org-Id", std::to_string(kWorkspaceId));
    return reply;
  });
  router.AddOpen("GET /.well-known/databricks-config", [](Call& /*call*/) {
    return Json{{"workspace_id", std::to_string(kWorkspaceId)}};
  });
}

}  // namespace lakelet::server
