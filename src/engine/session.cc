#include "engine/session.h"

#include "engine/csv/csv_session.h"
#include "engine/internal/contexts.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/errors.h"
#include "engine/internal/own_progress.h"
#include "engine/internal/parsed_statements.h"
#include "engine/internal/script.h"
#include "engine/internal/session_state.h"
#include "engine/internal/submit.h"
#include "spark/errors.h"

namespace lakelet::engine {

struct Session::Impl {
  duckdb::Connection connection;
  ParsedStatements parsed;

  duckdb::ClientContext& Context() const { return *connection.context; }
};

namespace {

struct ToValue {
  duckdb::Value operator()(std::monostate /*null*/) const { return duckdb::Value(); }
  duckdb::Value operator()(bool value) const { return duckdb::Value::BOOLEAN(value); }
  duckdb::Value operator()(int64_t value) const { return duckdb::Value::BIGINT(value); }
  duckdb::Value operator()(double value) const { return duckdb::Value::DOUBLE(value); }
  duckdb::Value operator()(const std::string& value) const { return {value}; }
  duckdb::Value operator()(const Datum* value) const { return ValueOf(*value); }
};

BoundParameters Bind(const std::vector<Parameter>& parameters) {
  BoundParameters bound;
  for (const auto& [value, name, type] : parameters) {
    const duckdb::Identifier key(name.empty() ? std::to_string(bound.size() + 1) : name);
    if (!bound.emplace(key, duckdb::BoundParameterData(std::visit(ToValue(), value))).second) {
      throw Error(ErrorKind::kUsage, "The parameter ${} has two values", key.GetIdentifierName());
    }
  }
  return bound;
}

// Gives errors Spark's classes in the `databricks` dialect.
Result InDialect(duckdb::ClientContext& context, const std::function<Result()>& work) {
  try {
    return Translated(work);
  } catch (const Error& error) {
    if (SessionState::Of(context).SqlDialect() == Dialect::kDuckDb) throw;
    throw spark::WithClass(error);
  }
}

}  // namespace

Session::Session(const Database& database, SessionOptions options) {
  Translated([&] {
    impl_ = std::make_unique<Impl>(Impl{duckdb::Connection(*database.impl_->duckdb)});
    duckdb::ClientConfig& config = impl_->Context().config;
    config.enable_progress_bar = options.track_progress;
    config.print_progress_bar = false;
    SessionState::Attach(impl_->Context(), database.Options(), std::move(options));
  });
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Result Session::Execute(std::string_view sql, const std::vector<Parameter>& parameters) {
  duckdb::ClientContext& context = impl_->Context();
  SessionState::Of(context).SetInterrupted(false);
  return InDialect(context, [&] {
    if (auto known = impl_->parsed.CopyOf(sql)) {
      CsvSession::Of(context).ForgetNamedPipes();
      BoundParameters bound = Bind(parameters);
      return Submit(context, std::move(known), bound);
    }
    Script script(context, sql);
    const bool found = script.Advance();
    if (!found || script.HasMore()) {
      throw Error(ErrorKind::kQuery, "Expected one statement, but found {}",
                  found ? "several" : "none");
    }
    BoundParameters bound = Bind(parameters);
    TypedParameters typed;
    const bool is_databricks = SessionState::Of(context).SqlDialect() == Dialect::kDatabricks;
    if (is_databricks) {
      for (const auto& [value, name, type] : parameters) {
        const std::string key = name.empty() ? std::to_string(typed.size() + 1) : name;
        typed[key] = {bound.at(duckdb::Identifier(key)).GetValue(), type};
      }
      bound.clear();
    }
    auto statement = script.Take(typed);
    if (!is_databricks) impl_->parsed.Note(sql, *statement);
    return Submit(context, std::move(statement), bound);
  });
}

void Session::ExecuteScript(std::string_view sql, const std::function<void(Result&)>& on_result) {
  duckdb::ClientContext& context = impl_->Context();
  SessionState& state = SessionState::Of(context);
  state.SetInterrupted(false);
  Script script(context, sql);
  while (script.Advance()) {
    impl_->parsed.Forget();
    state.ThrowIfInterrupted();
    BoundParameters none;
    try {
      Result result = InDialect(context, [&] { return Submit(context, script.Take(), none); });
      on_result(result);
      while (result.Next()) {
      }
    } catch (const Error& error) {
      const size_t line = script.Line();
      if (line == 1 || error.Kind() == ErrorKind::kInterrupted) throw;
      throw Error(error.Kind(), "{}\nIn the statement that starts on line {}", error.what(), line);
    }
  }
}

void Session::Interrupt() {
  SessionState::Of(impl_->Context()).SetInterrupted(true);
  impl_->connection.Interrupt();
}

Progress Session::CurrentProgress() const {
  if (const std::optional<double> fraction = OwnProgress::Of(impl_->Context())) {
    return {.running = true, .fraction = fraction};
  }
  Progress progress{.running = SessionState::Of(impl_->Context()).Running()};
  if (const double percent = impl_->connection.GetQueryProgress(); percent > 0) {
    progress.fraction = percent / 100;
  }
  return progress;
}

duckdb::ClientContext& ContextOf(const Session::Impl& session) {
  return session.Context();
}

}  // namespace lakelet::engine
