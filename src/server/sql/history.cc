#include "server/sql/history.h"

#include <algorithm>

#include "base/clock.h"
#include "base/uuid.h"
#include "catalog/private_file.h"
#include "delta/text.h"
#include "server/text.h"
#include "storage/storage.h"

namespace lakelet::server {
namespace {

constexpr int64_t kLinkMs = int64_t{15} * 60 * 1000;

// History has every statement of this last while, and older ones up to this number in all.
constexpr int64_t kRecentMs = int64_t{12} * 60 * 60 * 1000;
constexpr int64_t kStatementsKept = 100'000;

// A row's key is its time and then a counter, and is also the first half of its id. So a new row
// changes one page of the file, and no index.
constexpr int kCounterBits = 16;

std::string KeyAt(int64_t milliseconds) {
  return std::to_string(std::clamp<int64_t>(milliseconds, 0, INT64_MAX >> kCounterBits)
                        << kCounterBits);
}

std::string KeyOf(std::string id) {
  std::erase(id, '-');
  return std::to_string(delta::ParseInteger(id.substr(0, 16), 16).value_or(0));
}

constexpr const char* kColumns =
    "id, state, warehouse_id, session_id, text, tags, error, start_ms, end_ms, rows";

Statement StatementOf(const catalog::Sqlite::Row& row) {
  return {.id = row[0],
          .state = row[1],
          .warehouse_id = row[2],
          .session_id = row[3],
          .text = row[4],
          .tags = row[5],
          .error = row[6],
          .start_ms = std::stoll(row[7]),
          .end_ms = std::stoll(row[8]),
          .rows = std::stoll(row[9])};
}

}  // namespace

History::History(const std::string& folder, bool durable, int64_t keep_results_ms)
    : results_(folder + "/results"),
      keep_results_ms_(keep_results_ms),
      sqlite_(folder + "/statements.sqlite") {
  catalog::PreparePrivateFile(
      sqlite_, folder + "/statements.sqlite", durable ? "NORMAL" : "OFF",
      {"CREATE TABLE statements (key INTEGER PRIMARY KEY, id, state, warehouse_id, "
       "session_id, start_ms INTEGER, end_ms INTEGER, rows INTEGER, text, tags, error, "
       "linked, manifest, data)",
       "CREATE INDEX unfinished ON statements (end_ms) WHERE end_ms = 0",
       "CREATE TABLE links (secret PRIMARY KEY, id, chunk, expires_ms INTEGER) "
       "WITHOUT ROWID"});
  sqlite_.Run(
      "UPDATE statements SET state = 'FAILED', end_ms = ?, error = 'The server stopped while the "
      "statement ran. If it changed a table, DESCRIBE HISTORY tells whether it committed' "
      "WHERE end_ms = 0",
      {std::to_string(NowMs())});
  last_key_ = std::stoll(sqlite_.Run("SELECT ifnull(max(key), 0) FROM statements")[0][0]);
  storage::LocalStorage().CreateFolders(results_);
  for (const storage::FolderEntry& file : storage::LocalStorage().List(results_)) {
    if (Find(file.name).value_or(Statement()).state != "SUCCEEDED")
      storage::LocalStorage().Delete(ResultPath(file.name));
  }
}

Statement History::NewStatement() {
  const int64_t now = NowMs();
  Uuid id = RandomUuid();
  const std::scoped_lock lock(mutex_);
  last_key_ = std::max(last_key_ + 1, now << kCounterBits);
  for (int i = 0; i < 8; ++i) id[i] = last_key_ >> (56 - (8 * i));
  return {.id = UuidText(id), .start_ms = now};
}

void History::Put(const Statement& statement) {
  const std::string manifest = statement.manifest.is_null() ? "" : Dump(statement.manifest);
  const std::scoped_lock lock(mutex_);
  sqlite_.Run(
      "INSERT INTO statements VALUES (?, ?, ?3, ?, ?, ?, ?7, ?8, ?, ?, ?11, ?12, ?13, ?14) "
      "ON CONFLICT DO UPDATE SET (state, end_ms, rows, error, linked, manifest, data) = "
      "(?3, ?7, ?8, ?11, ?12, ?13, ?14) WHERE end_ms = 0",
      {KeyOf(statement.id), statement.id, statement.state, statement.warehouse_id,
       statement.session_id, std::to_string(statement.start_ms), std::to_string(statement.end_ms),
       std::to_string(statement.rows), statement.text, statement.tags, statement.error,
       statement.linked ? "yes" : "", manifest, statement.data});
}

std::optional<Statement> History::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto rows = sqlite_.Run(
      fmt::format("SELECT {}, linked, manifest, data FROM statements WHERE key = ? AND id = ?",
                  kColumns),
      {KeyOf(id), id});
  if (rows.empty()) return std::nullopt;
  Statement statement = StatementOf(rows[0]);
  if (statement.state == "SUCCEEDED" && statement.end_ms + keep_results_ms_ < NowMs())
    statement.state = "CLOSED";
  if (statement.state == "SUCCEEDED") {
    statement.linked = !rows[0][10].empty();
    statement.manifest = Json::parse(rows[0][11]);
    statement.data = rows[0][12];
  }
  return statement;
}

void History::Close(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto closed = sqlite_.Run(
      "UPDATE statements SET state = 'CLOSED', manifest = '', data = '' "
      "WHERE key = ? AND id = ? AND state = 'SUCCEEDED' RETURNING id",
      {KeyOf(id), id});
  if (!closed.empty()) storage::LocalStorage().Delete(ResultPath(id));
}

std::vector<Statement> History::List(const Filter& filter) {
  const std::string query = fmt::format(
      "SELECT {} FROM statements WHERE key >= ?1 AND key < 0 + ?2 AND start_ms BETWEEN ?3 AND ?4 "
      "AND (?5 = '[]' OR state IN (SELECT value FROM json_each(?5))) "
      "AND (?6 = '[]' OR warehouse_id IN (SELECT value FROM json_each(?6))) "
      "AND (?7 = '[]' OR id IN (SELECT value FROM json_each(?7))) ORDER BY key DESC LIMIT ?8",
      kColumns);
  const std::scoped_lock lock(mutex_);
  std::vector<Statement> statements;
  for (const auto& row :
       sqlite_.Run(query, {KeyAt(filter.from_ms),
                           filter.before_id.empty() ? KeyAt(INT64_MAX) : KeyOf(filter.before_id),
                           std::to_string(filter.from_ms), std::to_string(filter.to_ms),
                           Dump(filter.states), Dump(filter.warehouse_ids), Dump(filter.ids),
                           std::to_string(filter.most)})) {
    statements.push_back(StatementOf(row));
  }
  return statements;
}

History::Link History::NewLink(const Statement& statement, int64_t chunk) {
  Link link{RandomHex(32), statement.id, chunk,
            std::min(NowMs() + kLinkMs, statement.end_ms + keep_results_ms_)};
  const std::scoped_lock lock(mutex_);
  sqlite_.Run("INSERT INTO links VALUES (?, ?, ?, ?)",
              {link.secret, statement.id, std::to_string(chunk), std::to_string(link.expires_ms)});
  return link;
}

std::optional<History::Link> History::FindLink(const std::string& secret) {
  const std::scoped_lock lock(mutex_);
  const auto rows = sqlite_.Run("SELECT * FROM links WHERE secret = ? AND expires_ms > ?",
                                {secret, std::to_string(NowMs())});
  if (rows.empty()) return std::nullopt;
  return Link{secret, rows[0][1], std::stoll(rows[0][2]), std::stoll(rows[0][3])};
}

void History::Sweep() {
  const int64_t now = NowMs();
  const int64_t expired = now - keep_results_ms_;
  const std::scoped_lock lock(mutex_);
  for (const auto& row :
       sqlite_.Run("UPDATE statements SET state = 'CLOSED', manifest = '', data = '' WHERE key < ? "
                   "AND state = 'SUCCEEDED' AND end_ms < ? RETURNING id",
                   {KeyAt(expired), std::to_string(expired)})) {
    storage::LocalStorage().Delete(ResultPath(row[0]));
  }
  sqlite_.Run("DELETE FROM links WHERE expires_ms < ?", {std::to_string(now)});
  sqlite_.Run(
      "DELETE FROM statements WHERE key < ? AND end_ms > 0 AND state <> 'SUCCEEDED' AND key <= "
      "(SELECT key FROM statements ORDER BY key DESC LIMIT 1 OFFSET ?)",
      {KeyAt(now - kRecentMs), std::to_string(kStatementsKept)});
}

}  // namespace lakelet::server
