#include "jobs/ledger.h"

#include <algorithm>

#include "base/clock.h"
#include "catalog/private_file.h"

namespace lakelet::jobs {

// The stored form. A member that an older record lacks takes its default.
// NOLINTBEGIN(readability-identifier-naming,performance-*)
void to_json(Json& json, Life life) {
  json = NameOf(life);
}
void to_json(Json& json, Result result) {
  json = NameOf(result);
}
void from_json(const Json& json, Life& life) {
  life = LifeNamed(json.get<std::string>());
}
void from_json(const Json& json, Result& result) {
  result = ResultNamed(json.get<std::string>());
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(State, life, result, message, cut_off, start_ms,
                                                end_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Pass, id, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Run, id, job_id, parent_id, name, type, trigger,
                                                idempotency_token, parameters, settings, overrides,
                                                created_ms, passes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Attempt, id, run_id, pass_id, child_id, key, type,
                                                position, number, state, settings, resolved, input,
                                                outcome, values, rows)
// NOLINTEND(readability-identifier-naming,performance-*)

namespace {

using Rows = std::vector<catalog::Sqlite::Row>;
using std::to_string;

// Bytes that are not UTF-8 become U+FFFD.
std::string Stored(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Record>
std::vector<Record> Read(const Rows& rows) {
  std::vector<Record> records;
  for (const auto& row : rows) records.push_back(Json::parse(row[0]).get<Record>());
  return records;
}

template <class Record>
std::optional<Record> ReadOne(const Rows& rows) {
  if (rows.empty()) return std::nullopt;
  return std::move(Read<Record>(rows)[0]);
}

const char* Bit(bool value) {
  return value ? "1" : "0";
}

}  // namespace

Ledger::Ledger(const std::string& path, bool durable) : sqlite_(path) {
  catalog::PreparePrivateFile(
      sqlite_, path, durable ? "FULL" : "OFF",
      {("CREATE TABLE runs (id INTEGER PRIMARY KEY, job_id INTEGER, type, created_ms INTEGER, "
        "active INTEGER, json)"),
       "CREATE INDEX runs_of_job ON runs (job_id)",
       "CREATE INDEX active_runs ON runs (id) WHERE active = 1",
       "CREATE TABLE attempts (id INTEGER PRIMARY KEY, run_id INTEGER, slot, json)",
       "CREATE INDEX attempts_of_run ON attempts (run_id)",
       "CREATE TABLE outputs (id INTEGER PRIMARY KEY, json)",
       "CREATE TABLE tokens (token PRIMARY KEY, run_id INTEGER) WITHOUT ROWID"});
  last_id_ =
      std::stoll(sqlite_.Run("SELECT max(ifnull((SELECT max(id) FROM runs), 0), "
                             "ifnull((SELECT max(id) FROM attempts), 0))")[0][0]);
  Changes changes;
  for (Run& run : Read<Run>(sqlite_.Run("SELECT json FROM runs WHERE active = 1"))) {
    for (Attempt& attempt : AttemptsOf(run.id)) {
      if (attempt.state.IsOver()) continue;
      attempt.state.CutOff();
      changes.attempts[attempt.id] = attempt;
    }
    run.Now().CutOff();
    changes.runs[run.id] = run;
  }
  Save(changes);
}

int64_t Ledger::NewId() {
  // From the clock, so that the id of a deleted run does not come again.
  const std::scoped_lock lock(mutex_);
  return last_id_ = std::max(last_id_ + 1, NowMs() * 100);
}

void Ledger::Save(const Changes& changes) {
  if (changes.IsEmpty()) return;
  const std::scoped_lock lock(mutex_);
  sqlite_.Transact([&] {
    for (const auto& [id, run] : changes.runs) {
      sqlite_.Run("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)",
                  {to_string(id), to_string(run.job_id), run.type, to_string(run.created_ms),
                   Bit(!run.Now().IsOver()), Stored(run)});
      if (!run.idempotency_token.empty()) {
        sqlite_.Run("INSERT OR IGNORE INTO tokens VALUES (?, ?)",
                    {run.idempotency_token, to_string(id)});
      }
    }
    for (const auto& [id, attempt] : changes.attempts) {
      // A repair can find a task at another position, and iterations share a key.
      const std::string slot =
          attempt.input.is_null() ? attempt.key : " " + to_string(attempt.position);
      sqlite_.Run("REPLACE INTO attempts VALUES (?, ?, ?, ?)",
                  {to_string(id), to_string(attempt.run_id), slot, Stored(attempt)});
    }
    for (const auto& [id, output] : changes.outputs)
      sqlite_.Run("REPLACE INTO outputs VALUES (?, ?)", {to_string(id), Stored(output)});
  });
}

Rows Ledger::Select(const std::string& sql, std::initializer_list<std::string_view> values) {
  const std::scoped_lock lock(mutex_);
  return sqlite_.Run(sql, values);
}

std::optional<Run> Ledger::FindRun(int64_t id) {
  return ReadOne<Run>(Select("SELECT json FROM runs WHERE id = ?", {to_string(id)}));
}

std::optional<Attempt> Ledger::FindAttempt(int64_t id) {
  return ReadOne<Attempt>(Select("SELECT json FROM attempts WHERE id = ?", {to_string(id)}));
}

Json Ledger::OutputOf(int64_t attempt_id) {
  const Rows rows = Select("SELECT json FROM outputs WHERE id = ?", {to_string(attempt_id)});
  return rows.empty() ? Json() : Json::parse(rows[0][0]);
}

std::vector<Attempt> Ledger::AttemptsOf(int64_t run_id, size_t skip, size_t most) {
  return Read<Attempt>(
      Select("SELECT json FROM attempts WHERE run_id = ? ORDER BY id LIMIT ? OFFSET ?",
             {to_string(run_id), to_string(most), to_string(skip)}));
}

std::vector<Attempt> Ledger::LatestAttemptsOf(int64_t run_id) {
  // Beside max(), SQLite gives the other columns of the same row.
  return Read<Attempt>(
      Select("SELECT json, max(id) FROM attempts WHERE run_id = ? GROUP BY slot ORDER BY 2",
             {to_string(run_id)}));
}

int64_t Ledger::FindToken(const std::string& token) {
  const Rows rows = Select("SELECT run_id FROM tokens WHERE token = ?", {token});
  return rows.empty() ? 0 : std::stoll(rows[0][0]);
}

std::vector<Run> Ledger::List(const Filter& filter) {
  std::string sql = "SELECT json FROM runs WHERE id < ?2 AND created_ms BETWEEN ?3 AND ?4";
  sql += " AND type != ?5 AND ?6 IN ('', type)";
  if (filter.job_id != 0) sql += " AND job_id = ?1";
  if (!filter.over) sql += " AND active = 1";
  if (!filter.active) sql += " AND active = 0";
  return Read<Run>(Select(sql + " ORDER BY id DESC LIMIT ?7 OFFSET ?8",
                          {to_string(filter.job_id), to_string(filter.before_id),
                           to_string(filter.from_ms), to_string(filter.to_ms), kIterations,
                           filter.type, to_string(filter.most), to_string(filter.skip)}));
}

std::vector<int64_t> Ledger::Delete(int64_t run_id) {
  std::vector<int64_t> runs = {run_id};
  std::vector<int64_t> attempts;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const Attempt& attempt : AttemptsOf(runs[i])) {
      attempts.push_back(attempt.id);
      if (attempt.type == "for_each_task" && attempt.child_id != 0)
        runs.push_back(attempt.child_id);
    }
  }
  const std::scoped_lock lock(mutex_);
  sqlite_.Transact([&] {
    for (const int64_t id : runs) sqlite_.Run("DELETE FROM runs WHERE id = ?", {to_string(id)});
    for (const int64_t id : attempts) {
      sqlite_.Run("DELETE FROM attempts WHERE id = ?", {to_string(id)});
      sqlite_.Run("DELETE FROM outputs WHERE id = ?", {to_string(id)});
    }
  });
  return attempts;
}

}  // namespace lakelet::jobs
