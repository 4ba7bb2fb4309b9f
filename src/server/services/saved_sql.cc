// Saved queries, alerts, visualizations and dashboards. Nothing runs or draws them. The older API
// under /preview/sql shows the same queries and alerts, by other names.

#include <algorithm>
#include <set>
#include <span>

#include "base/clock.h"
#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kQueryFields =
    "apply_auto_limit catalog description display_name owner_user_name parameters parent_path "
    "query_text run_as_mode schema tags warehouse_id";
constexpr const char* kAlertFields =
    "condition custom_body custom_subject display_name notify_on_ok owner_user_name parent_path "
    "query_id seconds_to_retrigger";
constexpr const char* kNewAlertFields =
    "custom_description custom_summary display_name evaluation parameters parent_path query_text "
    "run_as run_as_user_name schedule warehouse_id";

// Each pair is an older name and today's.
using Aliases = std::span<const std::pair<const char*, const char*>>;
constexpr auto kFieldAliases =
    std::to_array<Aliases::value_type>({{"name", "display_name"},
                                        {"query", "query_text"},
                                        {"data_source_id", "warehouse_id"},
                                        {"rearm", "seconds_to_retrigger"},
                                        {"created_at", "create_time"},
                                        {"updated_at", "update_time"}});
constexpr auto kOperators = std::to_array<Aliases::value_type>({{">", "GREATER_THAN"},
                                                                {">=", "GREATER_THAN_OR_EQUAL"},
                                                                {"<", "LESS_THAN"},
                                                                {"<=", "LESS_THAN_OR_EQUAL"},
                                                                {"==", "EQUAL"},
                                                                {"!=", "NOT_EQUAL"}});

Json Renamed(Json record, bool to_older) {
  for (auto [from, to] : kFieldAliases) {
    if (to_older) std::swap(from, to);
    if (record.contains(from)) record[to] = Json(Field(record, from));
    record.erase(from);
  }
  return record;
}

// An alert's older `options` are its `condition`.
Json FromOlder(const Json& fields) {
  Json record = Renamed(fields, false);
  const Json& options = Field(fields, "options");
  for (const auto& [symbol, name] : kOperators) {
    if (Field(options, "op") != symbol) continue;
    const Json& value = Field(options, "value");
    Json& condition = record["condition"] = {{"op", name}};
    condition["operand"]["column"]["name"] = Text(options, "column");
    condition["threshold"]["value"][value.is_number()    ? "double_value"
                                    : value.is_boolean() ? "bool_value"
                                                         : "string_value"] = value;
  }
  return record;
}

Json ToOlder(const Records& records, const Json& stored) {
  Json record = Renamed(records.Show(stored), true);
  record["user"] = {{"id", kUserId}, {"email", kUserName}, {"name", kUserName}};
  if (records.Kind().noun != "alert") return record;
  record["state"] = Lower(Text(record, "state"));
  if (record.contains("query_id")) record["query"]["id"] = Text(record, "query_id");
  const Json condition = Field(record, "condition");
  const Json& threshold = Field(Field(condition, "threshold"), "value");
  for (const auto& [symbol, name] : kOperators) {
    if (Field(condition, "op") != name || threshold.empty()) continue;
    record["options"] =
        With(Field(record, "options"),
             {{"op", symbol},
              {"column", Field(Field(Field(condition, "operand"), "column"), "name")},
              {"value", threshold.front()}});
  }
  return record;
}

RecordKind KindOf(const char* noun, Json defaults = Json::object()) {
  defaults["owner_user_name"] = kUserName;
  return {.noun = noun,
          .list = "results",
          .defaults = std::move(defaults),
          .creation =
              [] { return Json{{"create_time", IsoTime(NowMs())}, {"lifecycle_state", "ACTIVE"}}; },
          .change = [] { return Json{{"update_time", IsoTime(NowMs())}}; },
          .settle = [](Json& record, const Json& /*old*/) { Text(record, "display_name"); }};
}

// A display name that another record in the folder has gets a number, unless the request forbids.
Json WithFreeName(const Records& records, const std::string& id, Json fields, const Json& request) {
  const std::string name = Text(fields, "display_name");
  std::set<std::string> taken;
  for (const Json& other : records.All()) {
    if (Text(other, "id") != id && Field(other, "parent_path") == Field(fields, "parent_path"))
      taken.insert(Text(other, "display_name"));
  }
  if (name.empty() || !taken.contains(name)) return fields;
  if (!Flag(request, "auto_resolve_display_name", true))
    throw Taken("The display name '{}' already exists", name);
  int number = 1;
  while (taken.contains(fmt::format("{} ({})", name, number))) ++number;
  fields["display_name"] = fmt::format("{} ({})", name, number);
  return fields;
}

// Requests have the record in the member `envelope`.
void AddRoutes(Router& router, const Records& records, const std::string& base,
               const std::string& envelope, const char* changeable) {
  const auto fields = [=](Call& call, const std::string& id) {
    const Json& body = call.Body();
    return WithFreeName(records, id, envelope.empty() ? body : Members(body, envelope), body);
  };
  router.Add("POST " + base,
             [=](Call& call) { return records.Show(records.Create(fields(call, ""))); });
  router.Add("PATCH " + base + "/{}", [=](Call& call) {
    return records.Show(records.Patch(call.Part(), fields(call, call.Part()),
                                      RequiredText(call.Arguments(), "update_mask"), changeable));
  });
  router.AddAction("DELETE " + base + "/{}", [=](Call& call) { records.Trash(call.Part()); });
  records.AddResourceRoutes(router, base);
}

Json ListOlder(const Records& records, const Json& query) {
  const int64_t page = Number(query, "page").value_or(1);
  const int64_t size = Number(query, "page_size").value_or(25);
  if (page < 1 || size < 1) throw Invalid("The page and the page_size must be positive");
  Json results = Json::array();
  int64_t count = 0;
  for (const Json& record : records.All()) {
    const std::string text = Dump(Only(record, "display_name description query_text"));
    if (Lower(text).find(Lower(Text(query, "q"))) == std::string::npos) continue;
    if (count++ / size == page - 1) results.push_back(ToOlder(records, record));
  }
  return {{"count", count}, {"page", page}, {"page_size", size}, {"results", results}};
}

void AddOlderRoutes(Router& router, const Records& records, const std::string& plural) {
  const std::string base = " /preview/sql/" + plural;
  const auto change = [=](Call& call) {
    return ToOlder(records, records.Merge(call.Part(), FromOlder(call.Body())));
  };
  router.Add("POST" + base,
             [=](Call& call) { return ToOlder(records, records.Create(FromOlder(call.Body()))); });
  router.Add("GET" + base, [=](Call& call) {
    if (plural != "alerts") return ListOlder(records, call.Query());
    return Json(Field(ListOlder(records, {{"page_size", INT32_MAX}}), "results"));
  });
  router.Add("GET" + base + "/{}",
             [=](Call& call) { return ToOlder(records, records.Get(call.Part())); });
  router.Add("POST" + base + "/{}", change);
  router.Add("PUT" + base + "/{}", change);
  router.AddAction("DELETE" + base + "/{}", [=](Call& call) { records.Trash(call.Part()); });
  router.AddAction("POST" + base + "/trash/{}", [=](Call& call) { records.Restore(call.Part()); });
}

std::vector<Json> Children(const Records& records, const char* field, const std::string& id) {
  std::vector<Json> children = records.All();
  std::erase_if(children, [&](const Json& child) { return Field(child, field) != id; });
  return children;
}

Records ChildRecords(Store& store, const char* noun, const Records& parents, const char* field) {
  RecordKind kind = KindOf(noun);
  kind.settle = [parents, field](Json& record, const Json& old) {
    if (Field(record, field) != Field(old, field) || old.is_null())
      parents.Get(RequiredText(record, field));
  };
  return {store, std::move(kind)};
}

// The older API shows a query with its visualizations, and a dashboard with its widgets.
void AddParentRoute(Router& router, const Records& parents, const std::string& plural,
                    const Records& children, const char* field) {
  router.Add("GET /preview/sql/" + plural + "/{}", [=](Call& call) {
    Json parent = ToOlder(parents, parents.Get(call.Part()));
    for (const Json& child : Children(children, field, call.Part()))
      parent[children.Kind().noun + "s"].push_back(ToOlder(children, child));
    return parent;
  });
  AddOlderRoutes(router, parents, plural);
  AddOlderRoutes(router, children, children.Kind().noun + "s");
}

}  // namespace

Json FindQuery(Store& store, const std::string& id) {
  return Records(store, {.noun = "query"}).Get(id);
}

void AddSavedSql(Router& router, Context& context) {
  Store& store = context.store;
  const Records queries(store, KindOf("query", {{"last_modifier_user_name", kUserName}}));
  const Records alerts(store, KindOf("alert", {{"state", "UNKNOWN"}}));
  const Records dashboards(store, KindOf("dashboard"));
  const Records visualizations = ChildRecords(store, "visualization", queries, "query_id");
  RecordKind new_alerts = KindOf("scheduled alert");
  new_alerts.list = "alerts";

  AddRoutes(router, queries, "/sql/queries", "query", kQueryFields);
  AddRoutes(router, alerts, "/sql/alerts", "alert", kAlertFields);
  AddRoutes(router, {store, new_alerts}, "/alerts", "", kNewAlertFields);
  AddRoutes(router, visualizations, "/sql/visualizations", "visualization",
            "display_name serialized_options serialized_query_plan type");
  router.Add("GET /sql/queries/{}/visualizations", [=](Call& call) {
    return visualizations.ShowPage(
        call, Children(visualizations, "query_id", Text(queries.Get(call.Part()), "id")));
  });

  AddOlderRoutes(router, alerts, "alerts");
  AddParentRoute(router, queries, "queries", visualizations, "query_id");
  AddParentRoute(router, dashboards, "dashboards",
                 ChildRecords(store, "widget", dashboards, "dashboard_id"), "dashboard_id");
}

}  // namespace lakelet::server
