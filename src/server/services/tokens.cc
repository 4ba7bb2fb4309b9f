// Personal access tokens. Each lets its holder in as the one user, until it expires or is revoked.

#include "base/clock.h"
#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// A token is this, then its id, and then its secret.
constexpr std::string_view kPrefix = "dapi";
constexpr size_t kIdDigits = 16;

constexpr const char* kToken = "token";

bool HasExpired(const Json& token) {
  const int64_t expiry = Number(token, "expiry_time").value_or(-1);
  return expiry >= 0 && expiry <= NowMs();
}

Json Create(const Records& tokens, Masks& masks, const Json& body) {
  constexpr int64_t kLongest = int64_t{100} * 365 * 24 * 3600;
  const int64_t seconds = Number(body, "lifetime_seconds").value_or(-1);
  if (seconds == 0 || seconds < -1 || seconds > kLongest)
    throw Invalid("The lifetime_seconds must be from 1 to {}, or left out for no end", kLongest);
  if (!Items(body, "scopes").empty() && Items(body, "scopes") != Json::array({"all-apis"}))
    throw Unimplemented("Lakelet cannot limit a token to scopes");
  const int64_t now = NowMs();
  const Json token = tokens.Create({{"comment", Text(body, "comment")},
                                    {"creation_time", now},
                                    {"expiry_time", seconds < 0 ? -1 : now + (seconds * 1000)}});
  masks.Add(Text(token, "_value"));
  return {{"token_value", Field(token, "_value")}, {"token_info", tokens.Show(token)}};
}

}  // namespace

bool IsLiveToken(Store& store, const std::string& token) {
  if (!token.starts_with(kPrefix)) return false;
  const Json record = store.Find(kToken, token.substr(kPrefix.size(), kIdDigits));
  return SameSecret(token, Text(record, "_value")) && !HasExpired(record);
}

void AddTokens(Router& router, Context& context) {
  const Records tokens(
      context.store,
      {.noun = kToken,
       .list = "token_infos",
       .id = "token_id",
       .new_id = [] { return RandomHex(kIdDigits); },
       .settle =
           [](Json& token, const Json& /*old*/) {
             token.emplace("_value",
                           fmt::format("{}{}{}", kPrefix, Text(token, "token_id"), RandomHex(32)));
           }});
  for (const Json& token : tokens.All()) context.masks.Add(Text(token, "_value"));
  const auto list = [=](Call& call) {
    std::vector<Json> live = tokens.All();
    std::erase_if(live, HasExpired);
    return tokens.ShowPage(call, std::move(live));
  };
  router.Add("POST /token/create",
             [&context, tokens](Call& call) { return Create(tokens, context.masks, call.Body()); });
  router.Add("GET /token/list", list);
  router.AddAction("POST /token/delete",
                   [=](Call& call) { tokens.Delete(RequiredText(call.Arguments(), "token_id")); });
  router.Add("GET /token-management/tokens", list);
  router.Add("GET /token-management/tokens/{}", [=](Call& call) {
    return Json{{"token_info", tokens.Show(tokens.Get(call.Part()))}};
  });
  router.AddAction("DELETE /token-management/tokens/{}",
                   [=](Call& call) { tokens.Delete(call.Part()); });
}

}  // namespace lakelet::server
