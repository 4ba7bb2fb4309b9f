// Secret scopes, their secrets and their ACLs. The ACLs are stored, but not enforced.

#include <algorithm>
#include <cctype>

#include "base/clock.h"
#include "server/limits.h"
#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

std::string NameIn(const Json& arguments, const char* field) {
  std::string name = RequiredText(arguments, field);
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '@';
  };
  if (name.size() <= 128 && std::ranges::all_of(name, allowed)) return name;
  throw Invalid("A {} has at most 128 letters, digits, dashes, underscores and dots", field);
}

// The store's kinds for what a scope holds.
std::string SecretsOf(const std::string& scope) {
  return "secret in " + scope;
}
std::string AclsOf(const std::string& scope) {
  return "secret ACL in " + scope;
}

class Secrets {
 public:
  explicit Secrets(Context& context)
      : store_(context.store),
        masks_(context.masks),
        scopes_(store_, {.noun = "secret scope",
                         .list = "scopes",
                         .id = "name",
                         .new_id = [] { return Json(); },
                         .unique = "name"}) {
    for (const Json& scope : scopes_.All()) {
      for (const Json& secret : store_.List(SecretsOf(Text(scope, "name"))))
        masks_.Add(FromBase64(Text(secret, "value"), "value"));
    }
  }

  Json CreateScope(Call& call) {
    const Json& body = call.Arguments();
    const std::string name = NameIn(body, "scope");
    Choice(body, "scope_backend_type", "DATABRICKS");
    const std::string manager = Text(body, "initial_manage_principal", kUserName);
    scopes_.Create({{"name", name}, {"backend_type", "DATABRICKS"}});
    store_.Put(AclsOf(name), manager, {{"principal", manager}, {"permission", "MANAGE"}});
    return {};
  }

  Json ListScopes(Call& call) { return scopes_.ShowPage(call, scopes_.All()); }

  Json DeleteScope(Call& call) {
    const std::string scope = Scope(call);
    store_.EraseStartingWith(SecretsOf(scope), "");
    store_.EraseStartingWith(AclsOf(scope), "");
    scopes_.Delete(scope);
    return {};
  }

  Json Put(Call& call) {
    const Json& body = call.Body();
    const std::string kind = SecretsOf(Scope(call));
    const std::string key = NameIn(body, "key");
    if (body.contains("string_value") == body.contains("bytes_value"))
      throw Invalid("A secret has either a string_value or a bytes_value");
    const std::string value = body.contains("string_value")
                                  ? Text(body, "string_value")
                                  : FromBase64(Text(body, "bytes_value"), "bytes_value");
    if (value.size() > limits::kSecretBytes)
      throw Invalid("A secret can have at most {} bytes", limits::kSecretBytes);
    if (store_.Find(kind, key).is_null() && store_.Count(kind) >= limits::kSecretsInScope) {
      throw ApiError(400, "RESOURCE_LIMIT_EXCEEDED", "A scope holds at most {} secrets",
                     limits::kSecretsInScope);
    }
    masks_.Add(value);
    store_.Put(kind, key,
               {{"key", key}, {"value", ToBase64(value)}, {"last_updated_timestamp", NowMs()}});
    return {};
  }

  Json Get(Call& call) { return Only(Find(call, SecretsOf, "key"), "key value"); }
  Json List(Call& call) { return ListOf(call, SecretsOf, "secrets", "key last_updated_timestamp"); }
  Json Delete(Call& call) { return Erase(call, SecretsOf, "key"); }

  Json PutAcl(Call& call) {
    const Json& body = call.Arguments();
    RequiredText(body, "permission");
    Choice(body, "permission", "READ WRITE MANAGE");
    store_.Put(AclsOf(Scope(call)), RequiredText(body, "principal"),
               Only(body, "principal permission"));
    return {};
  }

  Json GetAcl(Call& call) { return Find(call, AclsOf, "principal"); }
  Json ListAcls(Call& call) { return ListOf(call, AclsOf, "items", "principal permission"); }
  Json DeleteAcl(Call& call) { return Erase(call, AclsOf, "principal"); }

 private:
  using KindOf = std::string (*)(const std::string& scope);

  std::string Scope(Call& call) {
    return Text(scopes_.Get(RequiredText(call.Arguments(), "scope")), "name");
  }

  Json Find(Call& call, KindOf kind, const char* field) {
    const std::string id = RequiredText(call.Arguments(), field);
    Json found = store_.Find(kind(Scope(call)), id);
    if (found.is_null())
      throw Missing("The {} {} does not exist in the scope {}", field, id, Scope(call));
    return found;
  }

  Json Erase(Call& call, KindOf kind, const char* field) {
    store_.Erase(kind(Scope(call)), Text(Find(call, kind, field), field));
    return {};
  }

  Json ListOf(Call& call, KindOf kind, const char* list, const char* fields) {
    Json items = Json::array();
    for (const Json& item : store_.List(kind(Scope(call)))) items.push_back(Only(item, fields));
    return Listing(list, std::move(items));
  }

  Store& store_;
  Masks& masks_;
  Records scopes_;
};

}  // namespace

void AddSecrets(Router& router, Context& context) {
  const auto secrets = std::make_shared<Secrets>(context);
  const auto add = [&](const char* pattern, Json (Secrets::*method)(Call&)) {
    router.Add(pattern, [&context, secrets, method](Call& call) {
      call.Body();  // before the store waits on this client
      Json reply;
      context.store.Transact([&] { reply = ((*secrets).*method)(call); });
      return reply.is_null() ? Json::object() : reply;
    });
  };
  add("POST /secrets/scopes/create", &Secrets::CreateScope);
  add("GET /secrets/scopes/list", &Secrets::ListScopes);
  add("POST /secrets/scopes/delete", &Secrets::DeleteScope);
  add("POST /secrets/put", &Secrets::Put);
  add("GET /secrets/get", &Secrets::Get);
  add("GET /secrets/list", &Secrets::List);
  add("POST /secrets/delete", &Secrets::Delete);
  add("POST /secrets/acls/put", &Secrets::PutAcl);
  add("GET /secrets/acls/get", &Secrets::GetAcl);
  add("GET /secrets/acls/list", &Secrets::ListAcls);
  add("POST /secrets/acls/delete", &Secrets::DeleteAcl);
}

}  // namespace lakelet::server
