// SQL warehouses. Each is a name for the one engine, so starting one takes no time.

#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kWarehouse = "SQL warehouse";

RecordKind Kind(const Options& options) {
  return {
      .noun = kWarehouse,
      .list = "warehouses",
      .new_id = [] { return RandomHex(16); },
      .required = "name",
      .defaults = {{"cluster_size", "Small"},
                   {"auto_stop_mins", 120},
                   {"min_num_clusters", 1},
                   {"max_num_clusters", 1},
                   {"enable_photon", true},
                   {"enable_serverless_compute", false},
                   {"spot_instance_policy", "COST_OPTIMIZED"},
                   {"warehouse_type", "PRO"}},
      .creation = [] { return Json{{"creator_name", kUserName}, {"state", "RUNNING"}}; },
      .on_show =
          [&options](Json& warehouse) {
            const bool running = Field(warehouse, "state") == "RUNNING";
            const std::string path = "/sql/1.0/warehouses/" + Text(warehouse, "id");
            warehouse["num_clusters"] = running ? 1 : 0;
            if (running) warehouse["health"]["status"] = "HEALTHY";
            warehouse["odbc_params"] = {{"hostname", options.host},
                                        {"port", options.port},
                                        {"protocol", "http"},
                                        {"path", path}};
            warehouse["jdbc_url"] = fmt::format(
                "jdbc:databricks://{}:{}/default;ssl=0;AuthMech=3;UseThriftClient=0;httpPath={};",
                options.host, options.port, path);
          }};
}

void SetState(Store& store, const std::string& id, const char* state) {
  Records(store, {.noun = kWarehouse}).Merge(id, {{"state", state}});
}

}  // namespace

void UseWarehouse(Store& store, const std::string& id) {
  const Json warehouse = store.Find(kWarehouse, id);
  if (warehouse.is_null()) {
    throw Missing("{} {} does not exist. POST /api/2.0/sql/warehouses makes one", kWarehouse, id);
  }
  if (Field(warehouse, "state") != "RUNNING") SetState(store, id, "RUNNING");
}

void AddWarehouses(Router& router, Context& context) {
  Store& store = context.store;
  const Records warehouses(store, Kind(context.options));
  warehouses.AddResourceRoutes(router, "/sql/warehouses");
  router.AddAction("POST /sql/warehouses/{}/edit", [=](Call& call) {
    warehouses.Merge(call.Part(), Without(call.Body(), "state"));
  });
  router.AddAction("POST /sql/warehouses/{}/start",
                   [&](Call& call) { SetState(store, call.Part(), "RUNNING"); });
  router.AddAction("POST /sql/warehouses/{}/stop",
                   [&](Call& call) { SetState(store, call.Part(), "STOPPED"); });

  router.Add("GET /preview/sql/data_sources", [=](Call& /*call*/) {
    Json sources = Json::array();
    for (const Json& warehouse : warehouses.All()) {
      sources.push_back(With(Only(warehouse, "id name"), {{"warehouse_id", Field(warehouse, "id")},
                                                          {"type", "databricks_internal"},
                                                          {"syntax", "sql"}}));
    }
    return sources;
  });
}

}  // namespace lakelet::server
