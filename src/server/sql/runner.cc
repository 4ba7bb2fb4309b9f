#include "server/sql/runner.h"

#include <algorithm>
#include <cctype>

#include "base/clock.h"
#include "base/error.h"
#include "base/uuid.h"
#include "engine/quote.h"
#include "server/api_error.h"
#include "server/limits.h"
#include "server/text.h"

namespace lakelet::server {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

struct Runner::Session {
  engine::Session engine;
  int64_t timeout_ms = 0;
  int64_t used_ms = 0;
  bool busy = false;
};

struct Runner::Work {
  StatementRequest request;
  std::shared_ptr<Session> session;  // null if it has one to itself
  Statement statement;
  engine::Session* interruptible = nullptr;
  std::atomic<bool> cancelled = false;
  bool timed_out = false;
  std::condition_variable over;
};

namespace {

constexpr size_t kHistoryTextBytes = size_t{64} << 10;
constexpr int64_t kIdleSessionMs = int64_t{8} * 60 * 60 * 1000;

// The service answers a change of rows with a row of counts.
std::string CountsQuery(const std::string& verb, uint64_t rows) {
  return fmt::format("SELECT CAST({0} AS BIGINT) AS num_affected_rows", rows) +
         (IsOneOf(verb, "INSERT WITH")
              ? fmt::format(", CAST({} AS BIGINT) AS num_inserted_rows", rows)
              : "");
}

}  // namespace

std::string VerbOf(std::string_view sql) {
  while (true) {
    sql = Trim(sql);
    const std::string_view end = sql.starts_with("--") ? "\n" : sql.starts_with("/*") ? "*/" : "(";
    if (end == "(" && !sql.starts_with('(')) break;
    sql.remove_prefix(std::min(sql.find(end), sql.size() - end.size()) + end.size());
  }
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  return Upper({sql.begin(), std::ranges::find_if_not(sql, is_letter)});
}

void UseNamespace(engine::Session& session, engine::Dialect dialect, const std::string& catalog,
                  const std::string& schema) {
  const auto quoted = [dialect](const std::string& name) {
    return dialect == engine::Dialect::kDuckDb ? engine::QuoteName(name) : SqlName({name});
  };
  if (!schema.empty()) {
    session.Execute(fmt::format("USE SCHEMA {}.{}", quoted(catalog.empty() ? "main" : catalog),
                                quoted(schema)));
  } else if (!catalog.empty()) {
    session.Execute("USE CATALOG " + quoted(catalog));
  }
}

Runner::Runner(const engine::Database& database, engine::Dialect dialect, History& history,
               const Masks& masks)
    : database_(database), dialect_(dialect), history_(history), masks_(masks) {}

Runner::~Runner() {
  Stop();
  threads_.Wait();
}

std::shared_ptr<Runner::Session> Runner::NewSession(engine::Dialect dialect) const {
  return std::make_shared<Session>(
      Session{.engine = engine::Session(database_, {.dialect = dialect}), .used_ms = NowMs()});
}

std::shared_ptr<Runner::Session> Runner::SpareSession() const noexcept {
  try {
    return NewSession(dialect_);
  } catch (const std::exception&) {
    return nullptr;  // the next statement tries again, and is told why
  }
}

Statement Runner::Run(StatementRequest request, std::chrono::milliseconds patience) {
  const auto work = std::make_shared<Work>();
  Statement& statement = work->statement = history_.NewStatement();
  statement.warehouse_id = request.warehouse_id;
  statement.session_id = request.session_id;
  statement.text = masks_.Apply(request.sql).substr(0, kHistoryTextBytes);
  statement.tags = masks_.Apply(request.tags);
  work->request = std::move(request);

  std::unique_lock lock(mutex_);
  if (stopping_) throw ApiError(503, "TEMPORARILY_UNAVAILABLE", "The server is stopping");
  if (queue_.size() >= limits::kWaitingStatements ||
      queued_bytes_ > limits::kWaitingStatementBytes) {
    throw ApiError(429, "RESOURCE_EXHAUSTED", "{} statements are waiting. Let some end, or cancel",
                   queue_.size());
  }
  if (!statement.session_id.empty()) {
    const auto found = sessions_.find(statement.session_id);
    if (found == sessions_.end()) throw Missing("Session {} does not exist", statement.session_id);
    work->session = found->second;
  }
  if (workers_ - busy_workers_ <= queue_.size() && workers_ < limits::kRunningStatements &&
      threads_.Start([this] { Serve(); })) {
    ++workers_;
  }
  if (workers_ == 0) {
    throw ApiError(503, "TEMPORARILY_UNAVAILABLE",
                   "The system has no thread to give. Try again, or raise its limit on processes");
  }
  unfinished_[statement.id] = work;
  queue_.push_back(work);
  queued_bytes_ += work->request.sql.size();
  Statement accepted = patience == 0ms ? statement : Statement();
  lock.unlock();
  queued_.notify_one();

  if (patience != 0ms) {
    lock.lock();
    work->over.wait_for(lock, patience, [&] { return statement.end_ms != 0; });
    accepted = statement;
    lock.unlock();
  }
  if (accepted.end_ms == 0) history_.Put(accepted);
  return accepted;
}

void Runner::Serve() {
  // For a statement that names no session. It is made, and destroyed, while no client waits.
  std::shared_ptr<Session> spare;
  std::unique_lock lock(mutex_);
  while (true) {
    // The statements of one session run one at a time, in order.
    auto next = queue_.end();
    const auto has_work = [&] {
      next = std::ranges::find_if(
          queue_, [](const auto& work) { return !work->session || !work->session->busy; });
      return stopping_ || next != queue_.end();
    };
    if (!queued_.wait_for(lock, 60s, has_work) || next == queue_.end()) break;
    std::shared_ptr<Work> work = std::move(*next);
    queue_.erase(next);
    queued_bytes_ -= work->request.sql.size();
    ++busy_workers_;
    if (work->session) work->session->busy = true;
    work->statement.state = "RUNNING";
    Statement statement = work->statement;
    lock.unlock();

    try {
      if (!work->session && !spare) spare = NewSession(dialect_);
      Execute(*work, work->session ? *work->session : *spare, statement);
      statement.state = "SUCCEEDED";
    } catch (const std::exception& error) {
      statement.state = work->cancelled ? "CANCELED" : "FAILED";
      statement.manifest = nullptr;
      if (!work->cancelled) statement.error = masks_.Apply(error.what());
    }
    Finish(*work, std::move(statement));
    if (!work->session) spare = SpareSession();
    work = nullptr;
    lock.lock();
    --busy_workers_;
  }
  --workers_;
}

void Runner::Execute(Work& work, Session& session, Statement& statement) {
  const auto set_interruptible = [&](engine::Session* running) {
    const std::scoped_lock lock(mutex_);
    work.interruptible = running;
  };
  const StatementRequest& request = work.request;
  UseNamespace(session.engine, dialect_, request.catalog, request.schema);
  set_interruptible(&session.engine);
  if (work.cancelled) throw Error(ErrorKind::kInterrupted, "Interrupted");
  engine::Result result = session.engine.Execute(request.sql, request.parameters);

  // What has been committed is not reported as cancelled.
  static const std::atomic<bool> kNever = false;
  const std::string verb = VerbOf(request.sql);
  const bool has_changed = !result.ReturnsRows() || IsOneOf(verb, "MERGE COPY RESTORE OPTIMIZE");
  if (has_changed) set_interruptible(nullptr);
  if (result.ChangedRows() && !IsOneOf(verb, "CREATE REPLACE TRUNCATE"))
    result = session.engine.Execute(CountsQuery(verb, *result.ChangedRows()));

  const std::vector<render::Column> columns = result.Columns();
  Chunks chunks(request.result, history_.ResultPath(statement.id),
                has_changed ? kNever : work.cancelled);
  if (!columns.empty()) {
    const auto write = request.result.format == "ARROW_STREAM" ? WriteArrowChunks : WriteTextChunks;
    write(std::move(result), chunks);
  }
  chunks.Finish(columns, statement);
}

void Runner::Finish(Work& work, Statement statement) {
  std::unique_lock lock(mutex_);
  work.interruptible = nullptr;
  if (work.timed_out && statement.state == "CANCELED") {
    statement.state = "FAILED";
    statement.error = "The statement ran past its session's STATEMENT_TIMEOUT";
  }
  lock.unlock();
  statement.end_ms = NowMs();
  try {
    history_.Put(statement);
  } catch (const Error&) {
    // The disk is full, perhaps. Whoever waits is still told how the statement ended.
  }
  lock.lock();
  if (work.session && work.statement.state == "RUNNING") {
    work.session->busy = false;
    work.session->used_ms = statement.end_ms;
  }
  unfinished_.erase(statement.id);
  work.statement = std::move(statement);
  lock.unlock();
  work.over.notify_all();
}

void Runner::Cancel(const std::function<bool(const Work&)>& chosen) {
  std::vector<std::shared_ptr<Work>> running;
  std::vector<std::shared_ptr<Work>> waiting;
  std::unique_lock lock(mutex_);
  for (const auto& [id, work] : unfinished_) {
    if (!chosen(*work)) continue;
    work->cancelled = true;
    const bool was_queued = std::erase(queue_, work) != 0;
    if (was_queued) queued_bytes_ -= work->request.sql.size();
    (was_queued ? waiting : running).push_back(work);
  }
  lock.unlock();
  for (const auto& work : waiting) {
    Statement statement = work->statement;
    statement.state = "CANCELED";
    Finish(*work, std::move(statement));
  }

  // A session forgets an interrupt that comes just before its statement starts.
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  lock.lock();
  while (!running.empty() && std::chrono::steady_clock::now() < deadline) {
    for (const auto& work : running) {
      if (work->interruptible != nullptr) work->interruptible->Interrupt();
    }
    if (running[0]->statement.end_ms == 0) running[0]->over.wait_for(lock, 10ms);
    std::erase_if(running, [](const auto& work) { return work->statement.end_ms != 0; });
  }
}

void Runner::Cancel(const std::string& id) {
  Cancel([&](const Work& work) { return work.statement.id == id; });
}

Statement Runner::Await(const std::string& id, std::chrono::milliseconds patience) {
  if (std::unique_lock lock(mutex_); unfinished_.contains(id)) {
    const std::shared_ptr<Work> work = unfinished_.at(id);
    if (patience != 0ms)
      work->over.wait_for(lock, patience, [&] { return work->statement.end_ms != 0; });
    return work->statement;
  }
  if (std::optional<Statement> statement = history_.Find(id)) return std::move(*statement);
  throw ApiError(404, "NOT_FOUND", "Statement {} does not exist", id);
}

void Runner::Record() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, work] : unfinished_) history_.Put(work->statement);
}

std::string Runner::OpenSession(const std::string& catalog, const std::string& schema,
                                const Json& settings, std::optional<engine::Dialect> chosen) {
  const engine::Dialect dialect = chosen.value_or(dialect_);
  const std::shared_ptr<Session> session = NewSession(dialect);
  UseNamespace(session->engine, dialect, catalog, schema);
  for (const auto& setting : settings.items()) {
    const std::string& key = setting.key();
    const std::string name = Upper(key);
    if (name == "TIMEZONE") {
      const auto quote = dialect == engine::Dialect::kDuckDb ? engine::QuoteText : SqlText;
      session->engine.Execute("SET TIME ZONE " + quote(Text(settings, key)));
    } else if (name == "STATEMENT_TIMEOUT") {
      session->timeout_ms =
          std::clamp<int64_t>(Number(settings, key).value_or(0), 0, INT32_MAX) * 1000;
    } else if ((name == "ANSI_MODE" && !Flag(settings, key)) ||
               (name == "LEGACY_TIME_PARSER_POLICY" && Upper(Text(settings, key)) == "LEGACY")) {
      throw Invalid("Lakelet has only the default of the setting {}", name);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (sessions_.size() >= limits::kSessions)
    throw ApiError(429, "RESOURCE_EXHAUSTED", "{} sessions are open. Close some", sessions_.size());
  return sessions_.emplace(UuidText(RandomUuid()), session).first->first;
}

void Runner::CloseSession(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto session = sessions_.extract(id);
  lock.unlock();
  if (!session) throw Missing("Session {} does not exist", id);
  Cancel([&](const Work& work) { return work.session == session.mapped(); });
}

void Runner::Tidy() {
  const int64_t now = NowMs();
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(sessions_, [&](const auto& each) {
      return !each.second->busy && each.second->used_ms + kIdleSessionMs < now;
    });
    for (const auto& [id, work] : unfinished_) {
      const int64_t timeout = work->session ? work->session->timeout_ms : 0;
      if (timeout != 0 && work->statement.start_ms + timeout < now) work->timed_out = true;
    }
  }
  Cancel([](const Work& work) { return work.timed_out || work.cancelled; });
}

void Runner::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_all();
  Cancel([](const Work& /*work*/) { return true; });
}

}  // namespace lakelet::server
