#include "server/runs/sql_session.h"

#include "base/error.h"
#include "jobs/limits.h"
#include "server/sql/runner.h"
#include "server/text.h"
#include "spark/syntax/tokens.h"

namespace lakelet::server {

std::vector<std::string> StatementsOf(std::string_view script) {
  std::vector<std::string> statements;
  for (size_t from = 0; from < script.size();) {
    spark::Tokens tokens;
    try {
      tokens = spark::Tokenize(script, from, true);
    } catch (const Error&) {
      statements.emplace_back(script.substr(from));  // for the engine to say what is wrong
      break;
    }
    if (tokens.size() > 1) {
      const size_t start = tokens.front().start;
      statements.emplace_back(script.substr(start, tokens[tokens.size() - 2].end - start));
    }
    from = std::max(tokens.back().end, from + 1);
  }
  return statements;
}

std::string SqlAnswer::Lines() const {
  std::string text;
  const auto add_line = [&](const auto& cell) {
    for (size_t i = 0; i < columns.size(); ++i)
      (text += cell(i)) += i + 1 < columns.size() ? '\t' : '\n';
  };
  add_line([&](size_t i) { return Text(columns[i], "name"); });
  for (const Json& row : rows)
    add_line([&](size_t i) { return row[i].is_null() ? "NULL" : row[i].get<std::string>(); });
  return truncated ? text + "(more rows are not shown)\n" : text;
}

Json SqlAnswer::Objects() const {
  Json objects = Json::array();
  for (const Json& row : rows) {
    Json& object = objects.emplace_back(Json::object());
    for (size_t i = 0; i < columns.size(); ++i) {
      Json& cell = object[Text(columns[i], "name")] = row[i];
      // A decimal stays text, which keeps its digits.
      if (cell.is_string() &&
          IsOneOf(Text(columns[i], "type_name"), "BOOLEAN BYTE SHORT INT LONG FLOAT DOUBLE") &&
          Json::accept(cell.get<std::string>())) {
        cell = Json::parse(cell.get<std::string>());
      }
    }
  }
  if (!truncated && Dump(objects).size() <= jobs::limits::kValueBytes) return objects;
  Json first;
  first["first"] = objects.empty() ? Json() : objects[0];
  return first;
}

SqlSession::SqlSession(Context& context, std::string warehouse_id,
                       std::shared_ptr<const std::atomic<bool>> stop)
    : context_(context), warehouse_id_(std::move(warehouse_id)), stop_(std::move(stop)) {}

SqlSession::~SqlSession() {
  try {
    if (!id_.empty()) context_.runner.CloseSession(id_);
  } catch (const ApiError&) {
    // It was idle for so long that it has been closed.
  }
}

SqlAnswer SqlSession::Run(const std::string& sql, const Json& parameters) {
  constexpr std::chrono::milliseconds kPatience{20};
  constexpr uint64_t kResultBytes = uint64_t{1} << 20;
  if (*stop_) throw Error(ErrorKind::kInterrupted, "Interrupted");
  Runner& runner = context_.runner;
  StatementRequest request{
      .sql = sql,
      .warehouse_id = warehouse_id_,
      .result = {.row_limit = jobs::limits::kOutputRows, .byte_limit = kResultBytes}};
  for (const auto& each : parameters.items()) {
    request.parameters.push_back({.name = each.key(), .type = "STRING"});
    if (!each.value().is_null()) request.parameters.back().value = Text(parameters, each.key());
  }
  {
    const std::scoped_lock lock(mutex_);
    if (id_.empty()) id_ = runner.OpenSession("", "", Json::object(), engine::Dialect::kDatabricks);
    request.session_id = id_;
  }

  Statement statement = runner.Run(std::move(request), kPatience);
  while (statement.end_ms == 0) {
    if (*stop_) runner.Cancel(statement.id);
    statement = runner.Await(statement.id, kPatience);
  }
  if (statement.state != "SUCCEEDED") {
    throw Error(ErrorKind::kQuery, "{}",
                statement.error.empty() ? "The statement was cancelled" : statement.error);
  }
  if (statement.rows != 0 && statement.data.empty())
    statement.data = storage::LocalStorage().ReadAll(context_.history.ResultPath(statement.id));
  return {.statement_id = statement.id,
          .columns = Items(Field(statement.manifest, "schema"), "columns"),
          .rows = statement.rows == 0 ? Json::array() : Json::parse(statement.data),
          .truncated = Flag(statement.manifest, "truncated")};
}

}  // namespace lakelet::server
