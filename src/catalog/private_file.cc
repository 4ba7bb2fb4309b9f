#include "catalog/private_file.h"

#include <fmt/format.h>

#include "catalog/home_format.h"

namespace lakelet::catalog {

void PreparePrivateFile(Sqlite& sqlite, const std::string& path, const char* synchronous,
                        std::initializer_list<const char*> tables) {
  sqlite.Run("PRAGMA locking_mode = EXCLUSIVE");
  const int version = std::stoi(sqlite.Run("PRAGMA user_version")[0][0]);
  RefuseNewerFormat(path, version);
  sqlite.Run(fmt::format("PRAGMA synchronous = {}", synchronous));
  sqlite.Run("PRAGMA journal_mode = WAL");
  if (version != 0) return;
  sqlite.Transact([&] {
    for (const char* table : tables) sqlite.Run(table);
    sqlite.Run(fmt::format("PRAGMA user_version = {}", kHomeFormat));
  });
}

}  // namespace lakelet::catalog
