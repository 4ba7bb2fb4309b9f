// What an administrator sets for a workspace. All of it is stored, and none of it has an effect.

#include "base/clock.h"
#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kSetting = "setting";

RecordKind GitCredentials() {
  return {
      .noun = "git credential",
      .list = "credentials",
      .id = "credential_id",
      .new_id = RandomNumber,
      .required = "git_provider",
      // Nothing here clones, so the token is not even kept.
      .settle = [](Json& record, const Json& /*old*/) { record.erase("personal_access_token"); }};
}

RecordKind IpAccessLists() {
  return {.noun = "IP access list",
          .list = "ip_access_lists",
          .id = "list_id",
          .required = "label list_type",
          .defaults = {{"enabled", true}},
          .creation = [] { return Json{{"created_at", NowMs()}, {"created_by", kUserId}}; },
          .change = [] { return Json{{"updated_at", NowMs()}, {"updated_by", kUserId}}; },
          .settle =
              [](Json& list, const Json& /*old*/) {
                Choice(list, "list_type", "ALLOW BLOCK");
                list["address_count"] = Items(list, "ip_addresses").size();
              }};
}

RecordKind InitScripts(Store& store) {
  constexpr const char* kNoun = "global init script";
  return {.noun = kNoun,
          .list = "scripts",
          .id = "script_id",
          .new_id = [] { return Upper(RandomHex(16)); },
          .required = "name script",
          .defaults = {{"enabled", false}},
          .creation = [] { return Json{{"created_at", NowMs()}, {"created_by", kUserName}}; },
          .change = [] { return Json{{"updated_at", NowMs()}, {"updated_by", kUserName}}; },
          .unlisted = "script",
          .settle =
              [&store](Json& script, const Json& /*old*/) {
                FromBase64(Text(script, "script"), "script");
                script.emplace("position", store.Count(kNoun));
              }};
}

RecordKind NotificationDestinations() {
  return {.noun = "notification destination",
          .list = "results",
          .unlisted = "config",
          .settle = [](Json& destination, const Json& /*old*/) {
            const Json config = Members(destination, "config");
            for (const auto& each : config.items()) {
              const std::string type = Upper(each.key());
              destination["destination_type"] = type == "GENERIC_WEBHOOK" ? "WEBHOOK" : type;
            }
          }};
}

void AddInstanceProfiles(Router& router, Store& store) {
  constexpr const char* kArn = "instance_profile_arn";
  const Records profiles(store, {.noun = "instance profile",
                                 .list = "instance_profiles",
                                 .id = kArn,
                                 .new_id = [] { return Json(); },
                                 .unique = kArn,
                                 .defaults = {{"is_meta_instance_profile", false}},
                                 .hidden = "skip_validation"});
  router.AddAction("POST /instance-profiles/add",
                   [=](Call& call) { profiles.Create(call.Body()); });
  router.AddAction("POST /instance-profiles/edit", [=](Call& call) {
    profiles.Merge(RequiredText(call.Body(), kArn), call.Body());
  });
  router.AddAction("POST /instance-profiles/remove",
                   [=](Call& call) { profiles.Delete(RequiredText(call.Body(), kArn)); });
  router.Add("GET /instance-profiles/list",
             [=](Call& call) { return profiles.ShowPage(call, profiles.All()); });
}

Json Merge(Store& store, const std::string& name, const Json& fields) {
  Json setting;
  store.Transact(
      [&] { store.Put(kSetting, name, setting = With(store.Find(kSetting, name), fields)); });
  return setting;
}

Json Existing(Store& store, const std::string& name) {
  Json setting = store.Find(kSetting, name);
  if (setting.is_null()) throw Missing("The setting {} has not been set", name);
  return setting;
}

void AddSingleSettings(Router& router, Store& store) {
  router.Add("GET /workspace-conf", [&](Call& call) {
    const Json stored = store.Find(kSetting, "/workspace-conf");
    Json values = Json::object();
    for (const std::string& key : Split(RequiredText(call.Arguments(), "keys"), ','))
      values[std::string(Trim(key))] = Field(stored, Trim(key));
    return values;
  });
  router.AddAction("PATCH /workspace-conf",
                   [&](Call& call) { Merge(store, "/workspace-conf", call.Body()); });

  router.Add("GET /sql/config/warehouses", [&](Call& /*call*/) {
    return With({{"security_policy", "NONE"}}, store.Find(kSetting, "/warehouses"));
  });
  router.AddAction("PUT /sql/config/warehouses",
                   [&](Call& call) { store.Put(kSetting, "/warehouses", call.Body()); });

  router.Add("GET /settings/types/{}/names/default",
             [&](Call& call) { return Existing(store, call.Part()); });
  router.Add("PATCH /settings/types/{}/names/default", [&](Call& call) {
    return Merge(store, call.Part(),
                 With(Members(call.Body(), "setting"),
                      {{"setting_name", "default"}, {"etag", RandomHex(16)}}));
  });
  router.Add("DELETE /settings/types/{}/names/default", [&](Call& call) {
    store.Erase(kSetting, call.Part());
    return Json{{"etag", RandomHex(16)}};
  });

  router.Add("GET /settings/{}", [&](Call& call) { return Existing(store, call.Part()); });
  router.Add("PATCH /settings/{}", [&](Call& call) {
    return Merge(store, call.Part(), With(call.Body(), {{"name", call.Part()}}));
  });
}

}  // namespace

void AddSettings(Router& router, Context& context) {
  Store& store = context.store;
  Records(store, GitCredentials()).AddResourceRoutes(router, "/git-credentials");
  Records(store, IpAccessLists()).AddResourceRoutes(router, "/ip-access-lists", "ip_access_list");
  Records(store, InitScripts(store)).AddResourceRoutes(router, "/global-init-scripts");
  Records(store, NotificationDestinations())
      .AddResourceRoutes(router, "/notification-destinations");
  AddInstanceProfiles(router, store);
  AddSingleSettings(router, store);
}

}  // namespace lakelet::server
