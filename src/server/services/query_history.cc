// Query history.

#include "server/services.h"
#include "server/sql/runner.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// Each state of a statement, and what history calls it.
constexpr auto kStatuses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PENDING", "QUEUED"},
    {"RUNNING", "RUNNING"},
    {"SUCCEEDED", "FINISHED"},
    {"CLOSED", "FINISHED"},
    {"FAILED", "FAILED"},
    {"CANCELED", "CANCELED"},
});

std::string TypeOf(std::string_view sql) {
  std::string verb = VerbOf(sql);
  if (IsOneOf(verb, "WITH VALUES FROM TABLE")) return "SELECT";
  if (verb == "DESC") return "DESCRIBE";
  const bool known = IsOneOf(verb,
                             "ALTER ANALYZE COPY CREATE DELETE DESCRIBE DROP EXPLAIN GRANT INSERT "
                             "MERGE OPTIMIZE REPLACE REVOKE SELECT SET SHOW TRUNCATE UPDATE USE");
  return known ? verb : "OTHER";
}

Json Show(const Statement& statement, bool with_metrics) {
  Json query = {{"query_id", statement.id},
                {"query_text", statement.text},
                {"statement_type", TypeOf(statement.text)},
                {"warehouse_id", statement.warehouse_id},
                {"endpoint_id", statement.warehouse_id},
                {"user_id", kUserId},
                {"user_name", kUserName},
                {"executed_as_user_id", kUserId},
                {"executed_as_user_name", kUserName},
                {"query_start_time_ms", statement.start_ms},
                {"is_final", statement.end_ms != 0}};
  for (const auto& [state, status] : kStatuses) {
    if (state == statement.state) query["status"] = status;
  }
  if (!statement.error.empty()) query["error_message"] = statement.error;
  if (!statement.session_id.empty()) query["session_id"] = statement.session_id;
  if (Json tags = Json::parse(statement.tags, nullptr, false); tags.is_array())
    query["query_tags"] = std::move(tags);
  if (statement.end_ms == 0) return query;
  const int64_t duration = statement.end_ms - statement.start_ms;
  query["query_end_time_ms"] = query["execution_end_time_ms"] = statement.end_ms;
  query["duration"] = duration;
  query["rows_produced"] = statement.rows;
  if (with_metrics)
    query["metrics"] = {{"total_time_ms", duration}, {"rows_produced_count", statement.rows}};
  return query;
}

// The filter comes flattened in the query, or from older clients as JSON in the body.
Json FilterOf(Call& call) {
  Json filter = Members(call.Body(), "filter_by");
  for (const std::string name : {"statuses", "warehouse_ids", "statement_ids", "user_ids"}) {
    if (!filter.contains(name)) filter[name] = call.Repeated("filter_by." + name);
  }
  for (const std::string name : {"start_time_ms", "end_time_ms"}) {
    if (const auto time = Number(call.Query(), "filter_by.query_start_time_range." + name))
      filter["query_start_time_range"][name] = *time;
  }
  return filter;
}

Json List(Call& call, Context& context) {
  const Json given = FilterOf(call);
  const Json& times = Members(given, "query_start_time_range");
  const int64_t size = Number(call.Arguments(), "max_results").value_or(100);
  if (size < 1 || size > 1000) throw Invalid("The field max_results must be from 1 to 1000");
  History::Filter filter{.warehouse_ids = Items(given, "warehouse_ids"),
                         .ids = Items(given, "statement_ids"),
                         .from_ms = Number(times, "start_time_ms").value_or(0),
                         .to_ms = Number(times, "end_time_ms").value_or(INT64_MAX),
                         .before_id = Text(call.Arguments(), "page_token"),
                         .most = size + 1};
  for (const Json& wanted : Items(given, "statuses")) {
    filter.states.push_back("");  // a status that no statement has still narrows the list
    for (const auto& [state, status] : kStatuses) {
      if (wanted == status) filter.states.push_back(state);
    }
  }
  const Json& users = Items(given, "user_ids");
  const auto is_me = [](const Json& id) { return id == kUserId || id == std::to_string(kUserId); };
  if (!users.empty() && std::none_of(users.begin(), users.end(), is_me)) filter.most = 0;

  context.runner.Record();
  const std::vector<Statement> statements = context.history.List(filter);
  Json queries = Json::array();
  for (int64_t i = 0; i < std::min(size, std::ssize(statements)); ++i)
    queries.push_back(Show(statements[i], Flag(call.Arguments(), "include_metrics")));
  Json page = Listing("res", std::move(queries));
  page["has_next_page"] = std::ssize(statements) > size;
  if (std::ssize(statements) > size) page["next_page_token"] = statements[size - 1].id;
  return page;
}

}  // namespace

void AddQueryHistory(Router& router, Context& context) {
  router.Add("GET /sql/history/queries", [&](Call& call) { return List(call, context); });
}

}  // namespace lakelet::server
