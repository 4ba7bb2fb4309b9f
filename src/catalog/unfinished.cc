// The files of a managed table exist before it has a name, and after it has lost it for good. At
// those times an empty folder `unfinished/ID` marks them, so that they are deleted after a crash
// too. Files without a mark are never deleted for lack of a name, since the catalog may be an old
// copy.

#include <array>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/sqlite.h"
#include "storage/folder_lock.h"
#include "storage/scratch_folder.h"
#include "storage/storage.h"

namespace lakelet::catalog {
namespace {

constexpr const char* kMarks = "/unfinished/";

}  // namespace

void Catalog::Settle(const std::string& id) {
  storage::Storage& storage = storage::LocalStorage();
  try {
    if (!IsValidPart(id)) return;
    if (Select("id = ?1", {id}).empty()) {
      for (const std::string& parent : {home_ + "/tables/", home_ + "/volumes/"}) {
        if (!storage.Examine(parent + id)) continue;
        storage::DeleteTree(parent + id);
        storage.Sync({&parent, 1});
      }
    }
    storage.Delete(home_ + kMarks + id);
  } catch (const Error&) {
    return;  // the mark stays, for the next time
  }
}

void Catalog::SettleAbandoned() {
  for (const storage::FolderEntry& mark : storage::LocalStorage().List(home_ + kMarks)) {
    try {
      if (const auto lock = storage::TryLockFolder(home_ + kMarks + mark.name)) Settle(mark.name);
    } catch (const Error&) {
      continue;  // as for another user's
    }
  }
}

Catalog::Claim::Claim(Catalog& catalog, const Entry& entry) : catalog_(catalog), id_(entry.id) {
  storage::Storage& storage = storage::LocalStorage();
  catalog.CreateHome();
  catalog.SettleAbandoned();
  const std::string marks = catalog.home_ + kMarks;
  storage.CreateFolders(marks);
  lock_.emplace(storage::CreateLockedFolder(marks + id_));
  storage.Sync(std::array{marks, catalog.home_});
}

Catalog::Claim::~Claim() {
  catalog_.Settle(id_);
}

void Catalog::Purge(int64_t dropped_before_ms) {
  storage::Storage& storage = storage::LocalStorage();
  try {
    SettleAbandoned();
    std::vector<Entry> expired =
        Select("dropped_ms > 0 AND dropped_ms < 0 + ?1", {std::to_string(dropped_before_ms)});
    if (spare_ && !expired.empty()) spare_(expired);
    if (expired.empty()) return;
    for (const Entry& entry : expired) {
      if (IsValidPart(entry.id)) storage.CreateFolders(home_ + kMarks + entry.id);
    }
    storage.Sync(std::array{home_ + kMarks, home_});
    // Forgotten first, so that a crash never leaves half a table to bring back.
    Change([&](Sqlite& sqlite) {
      for (const Entry& entry : expired) {
        sqlite.Run("DELETE FROM entries WHERE id = ? AND dropped_ms = 0 + ?",
                   {entry.id, std::to_string(entry.dropped_ms)});
      }
    });
    for (const Entry& entry : expired) Settle(entry.id);
  } catch (const Error&) {
    return;
  }
}

}  // namespace lakelet::catalog
