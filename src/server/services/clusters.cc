// Clusters, their policies and instance pools. They go through their states, but run nothing.

#include <algorithm>

#include "base/clock.h"
#include "server/records.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kCluster = "cluster";
constexpr const char* kPolicy = "cluster policy";
constexpr const char* kPool = "instance pool";
constexpr const char* kId = "cluster_id";

// A state such as PENDING lasts until a client has seen it, or for this long. So code that waits is
// exercised, and not kept waiting.
constexpr int64_t kPassingMs = 1000;
constexpr size_t kEventsKept = 200;

constexpr const char* kAttributes =
    "autoscale autotermination_minutes aws_attributes azure_attributes cluster_log_conf "
    "cluster_name custom_tags data_security_mode docker_image driver_instance_pool_id "
    "driver_node_type_id enable_elastic_disk enable_local_disk_encryption gcp_attributes "
    "init_scripts instance_pool_id is_single_node kind node_type_id num_workers policy_id "
    "runtime_engine single_user_name spark_conf spark_env_vars spark_version ssh_public_keys "
    "use_ml_runtime workload_type";

void AddEvent(Json& cluster, const char* type) {
  Json& events = cluster["_events"];
  events.push_back({{kId, Field(cluster, kId)},
                    {"timestamp", NowMs()},
                    {"type", type},
                    {"details", {{"user", kUserName}}}});
  if (events.size() > kEventsKept) events.erase(0);
}

bool IsTerminated(const Json& cluster) {
  return Field(cluster, "_state") == "TERMINATED";
}

void Begin(Json& cluster, const char* event, const std::string& passing_state) {
  const bool ends = passing_state == "TERMINATING";
  AddEvent(cluster, event);
  if (!ends) AddEvent(cluster, passing_state == "RESIZING" ? "UPSIZE_COMPLETED" : "RUNNING");
  cluster["_state"] = ends ? "TERMINATED" : "RUNNING";
  cluster["_passing"] = passing_state;
  cluster["_changed_ms"] = NowMs();
  if (passing_state != "RESIZING" && !ends) cluster["_restarted_ms"] = NowMs();
}

void ShowState(Json& cluster) {
  const int64_t changed = Number(cluster, "_changed_ms").value_or(0);
  const bool passing = cluster.contains("_passing") && NowMs() < changed + kPassingMs;
  cluster["state"] = Text(cluster, passing ? "_passing" : "_state");
  cluster["state_message"] = "";
  cluster["last_restarted_time"] = Number(cluster, "_restarted_ms").value_or(0);
  if (cluster.contains("node_type_id"))
    cluster.emplace("driver_node_type_id", Text(cluster, "node_type_id"));
  if (!IsTerminated(cluster)) return;
  cluster["terminated_time"] = changed;
  cluster["termination_reason"] = {{"code", "USER_REQUEST"}, {"type", "SUCCESS"}};
}

RecordKind ClusterKind(Store& store) {
  return {
      .noun = kCluster,
      .list = "clusters",
      .id = kId,
      .new_id = [] { return fmt::format("{}-{}-{}", RandomHex(4), RandomHex(6), RandomHex(8)); },
      .required = "spark_version",
      .defaults = {{"cluster_name", ""}, {"autotermination_minutes", 0}},
      .creation =
          [] {
            return Json{{"creator_user_name", kUserName},
                        {"cluster_source", "API"},
                        {"start_time", NowMs()}};
          },
      .missing_status = 400,
      .settle =
          [&store](Json& cluster, const Json& old) {
            for (const auto& [field, kind] : {std::pair{"policy_id", kPolicy},
                                              {"instance_pool_id", kPool},
                                              {"driver_instance_pool_id", kPool}}) {
              const std::string id = Text(cluster, field);
              if (!id.empty() && store.Find(kind, id).is_null())
                throw Invalid("The {} {} does not exist", kind, id);
            }
            if (old.is_null()) Begin(cluster, "CREATING", "PENDING");
          },
      .on_show = ShowState};
}

RecordKind PolicyKind(Store& store) {
  return {.noun = kPolicy,
          .list = "policies",
          .id = "policy_id",
          .new_id = [] { return Upper(RandomHex(16)); },
          .required = "name",
          .unique = "name",
          .creation =
              [] {
                return Json{{"creator_user_name", kUserName},
                            {"created_at_timestamp", NowMs()},
                            {"is_default", false}};
              },
          .settle =
              [](Json& policy, const Json& /*old*/) {
                if (!Json::accept(Text(policy, "definition", "{}")) ||
                    !Trim(Text(policy, "definition", "{}")).starts_with('{')) {
                  throw Invalid("The definition must be the JSON text of an object");
                }
              },
          .on_delete =
              [&store](const Json& policy) {
                RefuseIfUsed(store, kCluster, "policy_id", Text(policy, "policy_id"));
              }};
}

RecordKind PoolKind(Store& store) {
  const Json stats = {
      {"used_count", 0}, {"idle_count", 0}, {"pending_used_count", 0}, {"pending_idle_count", 0}};
  return {.noun = kPool,
          .list = "instance_pools",
          .id = "instance_pool_id",
          .new_id =
              [] { return fmt::format("{}-{}-pool-{}", RandomHex(4), RandomHex(6), RandomHex(8)); },
          .required = "instance_pool_name",
          .unique = "instance_pool_name",
          .defaults = {{"min_idle_instances", 0}, {"idle_instance_autotermination_minutes", 60}},
          .creation = [stats] { return Json{{"state", "ACTIVE"}, {"stats", stats}}; },
          .settle =
              [](Json& pool, const Json& old) {
                const std::string type = Text(old, "node_type_id");
                if (!type.empty() && Text(pool, "node_type_id", type) != type)
                  throw Invalid("The node_type_id of an instance pool cannot be changed");
                // An edit has no place for these.
                pool = With(Only(old,
                                 "node_type_id disk_spec enable_elastic_disk aws_attributes "
                                 "azure_attributes gcp_attributes preloaded_spark_versions "
                                 "preloaded_docker_images"),
                            pool);
              },
          .on_delete =
              [&store](const Json& pool) {
                RefuseIfUsed(store, kCluster, "instance_pool_id driver_instance_pool_id",
                             Text(pool, "instance_pool_id"));
              }};
}

Json Events(const Json& cluster, const Json& request) {
  const Json& types = Items(request, "event_types");
  std::vector<Json> events;
  for (const Json& event : Items(cluster, "_events")) {
    const int64_t time = *Number(event, "timestamp");
    if (time >= Number(request, "start_time").value_or(0) &&
        time <= Number(request, "end_time").value_or(INT64_MAX) &&
        (types.empty() || std::count(types.begin(), types.end(), Field(event, "type")) != 0)) {
      events.push_back(event);
    }
  }
  if (Choice(request, "order", "DESC ASC") == "DESC") std::ranges::reverse(events);
  const int64_t total = std::ssize(events);
  const int64_t first = std::clamp<int64_t>(Number(request, "offset").value_or(0), 0, total);
  const int64_t end =
      first + std::min(total - first, std::max<int64_t>(Number(request, "limit").value_or(50), 1));
  Json page = Listing("events", std::vector(events.begin() + first, events.begin() + end));
  page["total_count"] = total;
  if (end < total) page["next_page"] = With(request, {{"offset", end}});
  return page;
}

Json List(Call& call, const Records& clusters) {
  const Json states = call.Repeated("filter_by.cluster_states");
  const Json query = call.Query();
  std::vector<Json> all = clusters.All();
  std::erase_if(all, [&](const Json& cluster) {
    const Json state = Field(clusters.Show(cluster), "state");
    const bool pinned = Flag(cluster, "_pinned");
    const std::string policy = Text(cluster, "policy_id");
    return (!states.empty() && std::count(states.begin(), states.end(), state) == 0) ||
           Flag(query, "filter_by.is_pinned", pinned) != pinned ||
           Text(query, "filter_by.policy_id", policy) != policy;
  });
  return clusters.ShowPage(call, std::move(all));
}

void Edited(Json& cluster) {
  IsTerminated(cluster) ? AddEvent(cluster, "EDITED") : Begin(cluster, "EDITED", "RESTARTING");
}

void AddChanges(Router& router, const Records& clusters) {
  const auto add = [&](const std::string& verb,
                       const std::function<void(Json&, const Json&)>& change) {
    router.AddAction("POST /clusters/" + verb, [=](Call& call) {
      const Json& request = call.Arguments();
      clusters.Change(RequiredText(request, kId), [&](Json& cluster) { change(cluster, request); });
    });
  };
  add("start", [](Json& cluster, const Json& /*request*/) {
    if (IsTerminated(cluster)) Begin(cluster, "STARTING", "PENDING");
  });
  add("restart", [](Json& cluster, const Json& /*request*/) {
    if (!IsTerminated(cluster)) Begin(cluster, "RESTARTING", "RESTARTING");
  });
  add("delete", [](Json& cluster, const Json& /*request*/) {
    if (!IsTerminated(cluster)) Begin(cluster, "TERMINATING", "TERMINATING");
  });
  add("resize", [](Json& cluster, const Json& request) {
    if (IsTerminated(cluster))
      throw ApiError(400, "INVALID_STATE", "Cluster {} is terminated", Text(cluster, kId));
    cluster =
        With(Without(cluster, "num_workers autoscale"), Only(request, "num_workers autoscale"));
    Begin(cluster, "RESIZING", "RESIZING");
  });
  add("edit", [=](Json& cluster, const Json& request) {
    Edited(cluster = clusters.Replace(Text(cluster, kId), request));
  });
  add("update", [=](Json& cluster, const Json& request) {
    Edited(cluster = clusters.Patch(Text(cluster, kId), Members(request, "cluster"),
                                    RequiredText(request, "update_mask"), kAttributes));
  });
  add("change-owner", [](Json& cluster, const Json& request) {
    cluster["creator_user_name"] = RequiredText(request, "owner_username");
  });
  for (const bool pinned : {true, false}) {
    add(pinned ? "pin" : "unpin", [pinned](Json& cluster, const Json& /*request*/) {
      cluster["_pinned"] = pinned;
      AddEvent(cluster, pinned ? "PINNED" : "UNPINNED");
    });
  }
}

// For scripts that choose from these. Any other value is taken as well.
void AddChoices(Router& router) {
  router.Add("GET /clusters/list-zones", [](Call& /*call*/) {
    return Json{{"zones", Json::array({"local"})}, {"default_zone", "local"}};
  });
  router.Add("GET /clusters/list-node-types", [](Call& /*call*/) {
    return Json::parse(R"({"node_types": [{
      "node_type_id": "local", "instance_type_id": "local", "description": "Runs nothing",
      "category": "General Purpose", "num_cores": 4, "memory_mb": 16384, "num_gpus": 0,
      "is_deprecated": false, "node_instance_type": {"instance_type_id": "local", "local_disks": 1,
      "local_disk_size_gb": 100, "local_nvme_disks": 0, "local_nvme_disk_size_gb": 0}}]})");
  });
  router.Add("GET /clusters/spark-versions", [](Call& /*call*/) {
    return Json::parse(R"json({"versions": [
      {"key": "15.4.x-scala2.12", "name": "15.4 LTS (includes Apache Spark 3.5.0, Scala 2.12)"},
      {"key": "16.4.x-scala2.12", "name": "16.4 LTS (includes Apache Spark 3.5.2, Scala 2.12)"},
      {"key": "17.3.x-scala2.13", "name": "17.3 LTS (includes Apache Spark 4.0.0, Scala 2.13)"}]})json");
  });
}

}  // namespace

Json FindCluster(Store& store, const std::string& id) {
  return Records(store, {.noun = kCluster, .missing_status = 400}).Get(id);
}

void AddClusters(Router& router, Context& context) {
  const Records clusters(context.store, ClusterKind(context.store));
  const auto id = [](Call& call) { return RequiredText(call.Arguments(), kId); };
  AddChanges(router, clusters);
  AddChoices(router);
  router.Add("GET /clusters/get", [=](Call& call) {
    const Json cluster = clusters.Get(id(call));
    if (cluster.contains("_passing"))
      clusters.Change(id(call), [](Json& seen) { seen.erase("_passing"); });
    return clusters.Show(cluster);
  });
  router.Add("GET /clusters/list", [=](Call& call) { return List(call, clusters); });
  router.Add("POST /clusters/events",
             [=](Call& call) { return Events(clusters.Get(id(call)), call.Arguments()); });
  router.AddAction("POST /clusters/permanent-delete",
                   [=](Call& call) { clusters.Delete(id(call)); });
  clusters.AddCallRoutes(router, "/clusters");
  // Terraform asks this of every cluster. None has libraries, since none can be installed.
  router.Add("GET /libraries/cluster-status",
             [=](Call& call) { return Only(clusters.Get(id(call)), kId); });

  Records(context.store, PolicyKind(context.store)).AddCallRoutes(router, "/policies/clusters");
  Records(context.store, PoolKind(context.store)).AddCallRoutes(router, "/instance-pools");
}

}  // namespace lakelet::server
