// SQL Statement Execution, with the sessions that the drivers use.

#include "base/clock.h"
#include "delta/text.h"
#include "server/limits.h"
#include "server/names.h"
#include "server/services.h"
#include "server/sql/runner.h"
#include "server/text.h"
#include "spark/errors.h"

namespace lakelet::server {
namespace {

std::chrono::seconds Patience(const Json& body) {
  const std::string text = Text(body, "wait_timeout", "10s");
  const int64_t seconds =
      text.ends_with('s') ? delta::ParseInteger(text.substr(0, text.size() - 1)).value_or(-1) : -1;
  if (seconds == 0 || (seconds >= 5 && seconds <= 50)) return std::chrono::seconds(seconds);
  throw Invalid("The wait_timeout field must be 0s, which does not wait, or from 5s to 50s");
}

uint64_t Limit(const Json& body, const char* name) {
  const int64_t limit = Number(body, name).value_or(0);
  if (limit < 0) throw Invalid("The field {} cannot be negative", name);
  return limit == 0 ? UINT64_MAX : limit;
}

ResultOptions ResultOptionsOf(const Json& body) {
  ResultOptions options{
      .format = Choice(body, "format", "JSON_ARRAY ARROW_STREAM CSV"),
      .linked =
          Choice(body, "disposition", "INLINE EXTERNAL_LINKS INLINE_OR_EXTERNAL_LINKS") != "INLINE",
      .row_limit = Limit(body, "row_limit"),
      .byte_limit = Limit(body, "byte_limit")};
  options.lz4 = Choice(body, "result_compression", "NONE LZ4_FRAME") != "NONE" && options.linked;
  if (!options.linked && options.format != "JSON_ARRAY")
    throw Invalid("The format {} needs the disposition EXTERNAL_LINKS", options.format);
  return options;
}

// Those without names go by their ordinals, or else in order.
std::vector<engine::Parameter> ParametersOf(const Json& body) {
  std::multimap<int64_t, engine::Parameter> ordered;
  for (const Json& given : Items(body, "parameters")) {
    engine::Parameter parameter{.name = Text(given, "name"), .type = Text(given, "type", "STRING")};
    if (!Field(given, "value").is_null()) parameter.value = Text(given, "value");
    ordered.emplace(Number(given, "ordinal").value_or(0), std::move(parameter));
  }
  std::vector<engine::Parameter> parameters;
  for (auto& [ordinal, parameter] : ordered) parameters.push_back(std::move(parameter));
  return parameters;
}

StatementRequest RequestOf(const Json& body) {
  if (Text(body, "warehouse_id").empty())
    throw Invalid("The field warehouse_id is required. POST /api/2.0/sql/warehouses makes one");
  const Json& tags = Items(body, "query_tags");
  StatementRequest request{.sql = RequiredText(body, "statement"),
                           .parameters = ParametersOf(body),
                           .warehouse_id = Text(body, "warehouse_id"),
                           .session_id = Text(body, "session_id"),
                           .catalog = Unquoted(Text(body, "catalog")),
                           .schema = Unquoted(Text(body, "schema")),
                           .tags = tags.empty() ? "" : Dump(tags),
                           .result = ResultOptionsOf(body)};
  if (request.sql.size() > limits::kStatementBytes)
    throw Invalid("A statement can have at most {} bytes", limits::kStatementBytes);
  if (!request.session_id.empty() && !(request.catalog + request.schema).empty())
    throw Invalid("A statement in a session takes no catalog or schema. Run USE in the session");
  return request;
}

// Puts a chunk's bytes after the body.
void AttachChunk(History& history, const Statement& statement, size_t index,
                 HttpResponse& response) {
  FilePart part;
  for (size_t i = 0; i <= index; ++i) {
    part.offset += part.size;
    part.size = statement.manifest.at("chunks")[i].at("byte_count").get<uint64_t>();
  }
  if (statement.data.empty()) {
    part.file = storage::LocalStorage().Open(history.ResultPath(statement.id));
    response.part = std::move(part);
  } else {
    response.body.append(statement.data, part.offset, part.size);
  }
}

// Puts the API's `result` object after the body.
void AttachResult(Call& call, History& history, const Statement& statement, size_t index,
                  HttpResponse& response) {
  const Json& chunks = statement.manifest.at("chunks");
  Json chunk = chunks[index];
  if (!statement.linked) {
    response.body += fmt::format(R"({{"chunk_index":0,"row_offset":0,"row_count":{},"data_array":)",
                                 statement.rows);
    AttachChunk(history, statement, index, response);
    response.tail = "}";
    return;
  }
  const History::Link link = history.NewLink(statement, index);
  chunk["external_link"] = fmt::format("{}/_lakelet/results?key={}", call.BaseUrl(), link.secret);
  chunk["expiration"] = IsoTime(link.expires_ms);
  if (index + 1 < chunks.size()) {
    chunk["next_chunk_index"] = index + 1;
    chunk["next_chunk_internal_link"] =
        fmt::format("/api/2.0/sql/statements/{}/result/chunks/{}", statement.id, index + 1);
  }
  response.body += Dump(Listing("external_links", Json::array({chunk})));
}

HttpResponse Describe(Call& call, History& history, Statement statement) {
  Json status;
  status["state"] = statement.state;
  if (!statement.error.empty()) {
    status["error"] = {{"error_code", "BAD_REQUEST"}, {"message", statement.error}};
    if (const std::string_view state = spark::SqlStateOf(statement.error); !state.empty())
      status["sql_state"] = state;
  }
  HttpResponse response{
      .body = fmt::format(R"({{"statement_id":"{}","status":{})", statement.id, Dump(status))};
  if (statement.state == "SUCCEEDED") {
    HttpResponse result;
    if (statement.rows == 0) {
      result.body = "{}";
    } else {
      AttachResult(call, history, statement, 0, result);
      if (!statement.linked) statement.manifest["chunks"][0].erase("byte_count");
    }
    response.body +=
        fmt::format(R"(,"manifest":{},"result":{})", Dump(statement.manifest), result.body);
    response.part = std::move(result.part);
    response.tail = std::move(result.tail);
  }
  response.tail += '}';
  return response;
}

Reply Execute(Call& call, Context& context) {
  const Json& body = call.Body();
  const std::chrono::seconds patience = Patience(body);
  const bool cancels = Choice(body, "on_wait_timeout", "CONTINUE CANCEL") == "CANCEL";
  StatementRequest request = RequestOf(body);
  UseWarehouse(context.store, request.warehouse_id);
  Statement statement = context.runner.Run(std::move(request), patience);
  if (statement.end_ms == 0 && cancels && patience.count() != 0) {
    context.runner.Cancel(statement.id);
    statement = context.runner.Find(statement.id);
  }
  return Describe(call, context.history, std::move(statement));
}

Reply GetChunk(Call& call, Context& context) {
  const Statement statement = context.runner.Find(call.Part(0));
  if (statement.state != "SUCCEEDED") {
    throw ApiError(statement.state == "CLOSED" ? 404 : 400,
                   statement.state == "CLOSED" ? "NOT_FOUND" : "INVALID_STATE",
                   "Statement {} is {}, and so has no result", statement.id, statement.state);
  }
  const int64_t index = delta::ParseInteger(call.Part(1)).value_or(-1);
  const int64_t count = std::ssize(Items(statement.manifest, "chunks"));
  if (index == 0 && count == 0) return {};
  if (index < 0 || index >= count)
    throw Invalid("There is no chunk {}: the result has {}, counted from 0", call.Part(1), count);
  HttpResponse response;
  AttachResult(call, context.history, statement, index, response);
  return response;
}

Reply FollowLink(Call& call, History& history) {
  const std::optional<History::Link> link = history.FindLink(Text(call.Query(), "key"));
  const std::optional<Statement> statement = link ? history.Find(link->statement_id) : std::nullopt;
  if (!statement || statement->state != "SUCCEEDED") {
    throw ApiError(403, "PERMISSION_DENIED",
                   "The link has expired, or is not valid. Ask for its chunk again");
  }
  HttpResponse response{.type = "application/octet-stream",
                        .headers = {{"X-Content-Type-Options", "nosniff"}}};
  AttachChunk(history, *statement, link->chunk, response);
  return response;
}

}  // namespace

void AddStatements(Router& router, Context& context) {
  router.Add("POST /sql/statements", [&](Call& call) { return Execute(call, context); });
  router.Add("GET /sql/statements/{}", [&](Call& call) {
    return Describe(call, context.history, context.runner.Find(call.Part()));
  });
  router.Add("GET /sql/statements/{}/result/chunks/{}",
             [&](Call& call) { return GetChunk(call, context); });
  router.AddOpen("GET /_lakelet/results",
                 [&](Call& call) { return FollowLink(call, context.history); });
  router.AddAction("POST /sql/statements/{}/cancel",
                   [&](Call& call) { context.runner.Cancel(context.runner.Find(call.Part()).id); });
  router.AddAction("DELETE /sql/statements/{}", [&](Call& call) {
    context.runner.Cancel(context.runner.Find(call.Part()).id);
    context.history.Close(call.Part());
  });

  router.Add("POST /sql/sessions", [&](Call& call) {
    const Json& body = call.Body();
    UseWarehouse(context.store, RequiredText(body, "warehouse_id"));
    return Json{{"session_id", context.runner.OpenSession(Unquoted(Text(body, "catalog")),
                                                          Unquoted(Text(body, "schema")),
                                                          Members(body, "session_confs"))}};
  });
  router.AddAction("DELETE /sql/sessions/{}",
                   [&](Call& call) { context.runner.CloseSession(call.Part()); });
  router.Add("GET /connector-service/feature-flags/*", [](Call& /*call*/) { return Reply(); });
}

}  // namespace lakelet::server
