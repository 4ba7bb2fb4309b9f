#include "catalog/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace lakelet::catalog {

Sqlite::Sqlite(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(path_.c_str(), &connection);
  connection_.reset(connection);
  Check(status);
  sqlite3_busy_timeout(connection, 60'000);
  Run("PRAGMA synchronous = EXTRA");
}

void Sqlite::Check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  std::string reason = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_IOERR || status == SQLITE_CANTOPEN) {
    if (const int number = sqlite3_system_errno(connection_.get()); number != 0) {
      // Having failed to create a file, SQLite tries to read it, and keeps only that error.
      reason = number == ENOENT
                   ? "no file can be created there, as when the disk is full or read-only"
                   : std::generic_category().message(number);
    }
  }
  // A transaction commits by deleting its journal, and only then syncs the folder.
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_DIR_FSYNC) {
    reason += ". The change was committed, but may not survive a power loss";
  }
  throw Error(damaged ? ErrorKind::kInvalidData : ErrorKind::kIo, "Cannot use the catalog '{}': {}",
              path_, reason);
}

std::vector<Sqlite::Row> Sqlite::Run(const std::string& sql,
                                     std::initializer_list<std::string_view> values) {
  if (!statements_.contains(sql)) {
    sqlite3_stmt* prepared = nullptr;
    Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    statements_.emplace(sql, Statement(prepared, sqlite3_finalize));
  }
  const Statement statement(statements_.at(sql).get(), sqlite3_reset);
  int position = 0;
  for (const std::string_view value : values) {
    Check(sqlite3_bind_text64(statement.get(), ++position, value.empty() ? "" : &value.front(),
                              value.size(), SQLITE_STATIC, SQLITE_UTF8));
  }
  std::vector<Row> rows;
  int status = 0;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      const auto* text = static_cast<const char*>(sqlite3_column_blob(statement.get(), i));
      row.emplace_back(text, text + sqlite3_column_bytes(statement.get(), i));
    }
  }
  Check(status);
  return rows;
}

void Sqlite::Transact(const std::function<void()>& work) {
  Run("BEGIN IMMEDIATE");
  try {
    work();
    Run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace lakelet::catalog
