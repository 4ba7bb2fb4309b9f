#include "server/store.h"

#include <fmt/format.h>

#include "catalog/private_file.h"

namespace lakelet::server {
namespace {

std::vector<Json> Ordered(const std::vector<catalog::Sqlite::Row>& rows) {
  std::vector<Json> documents;
  for (const auto& row : rows)
    documents.emplace_back(Json::parse(row[0]))["_order"] = fmt::format("{:0>19}", row[1]);
  return documents;
}

}  // namespace

Store::Store(const std::string& path, bool durable) : sqlite_(path) {
  catalog::PreparePrivateFile(
      sqlite_, path, durable ? "FULL" : "OFF",
      {"CREATE TABLE documents (position INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, "
       "id TEXT, json TEXT, UNIQUE (kind, id))"});
  sqlite_.Run("PRAGMA secure_delete = ON");  // some are secrets
}

Json Store::Find(const std::string& kind, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto rows = sqlite_.Run("SELECT json FROM documents WHERE kind = ? AND id = ?", {kind, id});
  return rows.empty() ? Json() : Json::parse(rows[0][0]);
}

std::vector<Json> Store::List(const std::string& kind) {
  const std::scoped_lock lock(mutex_);
  return Ordered(
      sqlite_.Run("SELECT json, position FROM documents WHERE kind = ? ORDER BY 2", {kind}));
}

std::vector<Json> Store::Newest(const std::string& kind, int64_t before, size_t most) {
  const std::scoped_lock lock(mutex_);
  // The plus keeps SQLite from sorting the whole kind for each page.
  return Ordered(
      sqlite_.Run("SELECT json, position FROM documents WHERE +kind = ? AND position < ? ORDER BY "
                  "2 DESC LIMIT ?",
                  {kind, std::to_string(before), std::to_string(most)}));
}

size_t Store::Count(const std::string& kind) {
  const std::scoped_lock lock(mutex_);
  return std::stoull(sqlite_.Run("SELECT count(*) FROM documents WHERE kind = ?", {kind})[0][0]);
}

void Store::Put(const std::string& kind, const std::string& id, const Json& document) {
  const std::scoped_lock lock(mutex_);
  sqlite_.Run(
      "INSERT INTO documents VALUES (NULL, ?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
      {kind, id, Dump(document)});
}

bool Store::Erase(const std::string& kind, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return !sqlite_.Run("DELETE FROM documents WHERE kind = ? AND id = ? RETURNING 1", {kind, id})
              .empty();
}

void Store::EraseStartingWith(const std::string& kind, const std::string& start_of_id) {
  const std::scoped_lock lock(mutex_);
  sqlite_.Run("DELETE FROM documents WHERE kind = ? AND id >= ? AND id < ?",
              {kind, start_of_id, start_of_id + '\xFF'});
}

void Store::Transact(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  if (in_transaction_) return work();
  in_transaction_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> end(&in_transaction_, [](bool* in) { *in = false; });
  sqlite_.Transact(work);
}

}  // namespace lakelet::server
