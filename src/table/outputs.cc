#include "table/outputs.h"

#include <sqlite3.h>

#include "storage/drafts.h"
#include "storage/storage.h"
#include "table/download.h"

namespace lakelet::table {
namespace {

namespace fs = std::filesystem;

bool IsSqlite(const std::string& path) {
  return Unspelled(fs::path(path).extension().string()).starts_with(".sqlite");
}

class SqliteFile {
 public:
  explicit SqliteFile(const std::string& path) {
    sqlite3* database = nullptr;
    const int outcome = sqlite3_open(path.c_str(), &database);
    database_.reset(database);
    Check(outcome);
    Execute("PRAGMA journal_mode = OFF; BEGIN");
  }

  void Execute(const std::string& sql) const {
    Check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  // Numbers, booleans and bytes keep their types. Anything else becomes text.
  void Write(Planner& planner, const std::string& name, const Relation& in) const {
    Names definitions;
    Changes casts;
    for (const Column& column : in.columns) {
      std::string_view type = "TEXT";
      if (column.type == "DOUBLE" || column.type == "FLOAT") type = "REAL";
      if (column.type == "BLOB") type = "BLOB";
      if (FamilyOf(column) == Family::kInteger || column.type == "BOOLEAN") type = "INTEGER";
      definitions.push_back(fmt::format("{} {}", QuoteName(column.name), type));
      if (type == "TEXT" || type == "INTEGER") {
        casts.emplace_back(column.name,
                           QuoteName(column.name) + (type == "TEXT" ? "::TEXT" : "::BIGINT"));
      }
    }
    Execute(fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} ({1})", QuoteName(name),
                        Commas(definitions)));
    const std::string sql = fmt::format("INSERT INTO {} VALUES ({})", QuoteName(name),
                                        Commas(Names(in.columns.size(), "?")));
    sqlite3_stmt* prepared = nullptr;
    Check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> insert(prepared, sqlite3_finalize);

    engine::Result result = planner.Execute(in.Select(casts));
    for (auto batch = ReadPacked(result); !batch.empty(); batch = ReadPacked(result)) {
      for (size_t row = 0; row < batch[0].Size(); ++row) {
        int place = 0;
        for (const auto& column : batch) Check(Bind(prepared, ++place, column.At(row)));
        sqlite3_step(prepared);
        Check(sqlite3_reset(prepared));
      }
    }
  }

 private:
  static int Bind(sqlite3_stmt* insert, int place, const Datum& value) {
    if (const auto* integer = value.If<int64_t>())
      return sqlite3_bind_int64(insert, place, *integer);
    if (const auto* real = value.If<double>()) return sqlite3_bind_double(insert, place, *real);
    if (const auto* text = value.If<std::string>()) {
      return sqlite3_bind_text64(insert, place, text->data(), text->size(), SQLITE_TRANSIENT,
                                 SQLITE_UTF8);
    }
    if (const auto* bytes = value.If<Datum::Spelled>()) {
      return sqlite3_bind_blob64(insert, place, bytes->text.data(), bytes->text.size(),
                                 SQLITE_TRANSIENT);
    }
    return sqlite3_bind_null(insert, place);
  }

  void Check(int outcome) const {
    if (outcome == SQLITE_OK) return;
    throw Error(ErrorKind::kIo, "Cannot write the SQLite file: {}",
                sqlite3_errmsg(database_.get()));
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
};

void WriteDuckDb(Call& call, const Names& tables, const std::string& path) {
  Planner& planner = call.planner;
  planner.Session().Execute("DETACH DATABASE IF EXISTS lakelet_out");  // left by a failure
  planner.Execute(fmt::format("ATTACH {} AS lakelet_out (TYPE duckdb)", Quote(path)));
  for (const std::string& name : tables) {
    planner.Read(call.tables.Get(name), Extent::kEverything, [&](const Relation& in) {
      planner.Execute(fmt::format("CREATE OR REPLACE TABLE lakelet_out.main.{} AS FROM {}",
                                  QuoteName(name), in.sql));
    });
  }
  planner.Execute("CHECKPOINT lakelet_out");
  planner.Execute("DETACH lakelet_out");
}

}  // namespace

void WriteInOneStep(const std::string& path, const std::function<void(const std::string&)>& write) {
  CheckName(path);
  if (IsUrl(path)) throw Error(ErrorKind::kUnsupported, "A URL cannot be written to");
  storage::LocalStorage().CreateFolders(fs::absolute(path).parent_path());
  storage::Drafts drafts;
  const std::string draft = drafts.Add(path);
  if (draft == path)
    throw Error(ErrorKind::kIo, "Cannot write '{}': it is not a regular file", path);
  try {
    write(draft);
  } catch (const Error& error) {
    std::string message = error.what();
    const size_t at = message.find(draft);
    if (at == std::string::npos) throw;
    throw Error(error.Kind(), "{}", message.replace(at, draft.size(), path));
  }
  drafts.Publish();
}

std::string ParquetQuery(const Relation& in) {
  Changes casts;
  for (const Column& column : in.columns) {
    if (!column.type.ends_with("HUGEINT")) continue;
    casts.emplace_back(column.name, QuoteName(column.name) + "::DECIMAL(38, 0)");
  }
  return in.Select(casts);
}

bool IsDatabaseFile(const std::string& path) {
  const std::string extension = Unspelled(fs::path(path).extension().string());
  return extension == ".db" || extension == ".duckdb" || IsSqlite(path);
}

void WriteDatabase(Call& call, const Names& tables, const std::string& path) {
  if (!IsDatabaseFile(path)) {
    throw Error(ErrorKind::kUsage, "'{}' must end in .db, for DuckDB, or in .sqlite", path);
  }
  WriteInOneStep(path, [&](const std::string& draft) {
    if (!IsSqlite(path)) return WriteDuckDb(call, tables, draft);
    const SqliteFile file(draft);
    for (const std::string& name : tables) {
      call.planner.Read(call.tables.Get(name), Extent::kEverything,
                        [&](const Relation& in) { file.Write(call.planner, name, in); });
    }
    file.Execute("COMMIT");
  });
}

}  // namespace lakelet::table
