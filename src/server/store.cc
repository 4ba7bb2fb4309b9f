#include "server/store.h"

#include "base/error.h"

namespace lakelet::server {

void PrepareFile(catalog::Sqlite& sqlite, const std::string& path, const char* synchronous,
                 std::initializer_list<const char*> tables) {
  constexpr int kFormatVersion = 1;
  sqlite.Run("PRAGMA locking_mode = EXCLUSIVE");
  const int version = std::stoi(sqlite.Run("PRAGMA user_version")[0][0]);
  if (version > kFormatVersion) {
    throw Error(ErrorKind::kUnsupported,
                "'{}' has format version {}, and this Lakelet reads up to {}. Use a newer Lakelet, "
                "or another --home",
                path, version, kFormatVersion);
  }
  sqlite.Run(fmt::format("PRAGMA synchronous = {}", synchronous));
  sqlite.Run("PRAGMA journal_mode = WAL");
  if (version != 0) return;
  sqlite.Transact([&] {
    for (const char* table : tables) sqlite.Run(table);
    sqlite.Run(fmt::format("PRAGMA user_version = {}", kFormatVersion));
  });
}

Store::Store(const std::string& path, bool durable) : sqlite_(path) {
  PrepareFile(sqlite_, path, durable ? "FULL" : "OFF",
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
  std::vector<Json> documents;
  for (const auto& row :
       sqlite_.Run("SELECT json, position FROM documents WHERE kind = ? ORDER BY 2", {kind})) {
    documents.emplace_back(Json::parse(row[0]))["_order"] = fmt::format("{:0>19}", row[1]);
  }
  return documents;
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
