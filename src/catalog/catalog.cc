#include "catalog/catalog.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/uuid.h"
#include "catalog/sqlite.h"
#include "storage/storage.h"

namespace lakelet::catalog {
namespace {

constexpr int kFormatVersion = 1;

// A part that a name lacks is empty. `dropped_ms` is 0 until a table is dropped.
constexpr auto kTables = std::to_array<const char*>(
    {R"(CREATE TABLE entries (
          id TEXT PRIMARY KEY,
          catalog TEXT NOT NULL COLLATE NOCASE,
          schema TEXT NOT NULL COLLATE NOCASE,
          name TEXT NOT NULL COLLATE NOCASE,
          kind TEXT NOT NULL,
          comment TEXT NOT NULL,
          location TEXT NOT NULL,
          definition TEXT NOT NULL,
          dialect TEXT NOT NULL,
          created_ms INTEGER NOT NULL,
          dropped_ms INTEGER NOT NULL))",
     "CREATE INDEX entries_by_name ON entries (dropped_ms, catalog, schema, name)"});

// In the order of Kind.
constexpr auto kKinds =
    std::to_array<std::string_view>({"catalog", "schema", "managed", "external", "view"});

bool Same(const std::string& left, const std::string& right) {
  return strcasecmp(left.c_str(), right.c_str()) == 0;
}

std::string_view Part(const Name& name, size_t index) {
  return index < name.size() ? std::string_view(name[index]) : "";
}

// Whether it is `main` or `main.default`, which always exist.
bool IsBuiltIn(const Name& name) {
  const Name full = {std::string(kDefaultCatalog), std::string(kDefaultSchema)};
  return name.size() <= 2 && std::equal(name.begin(), name.end(), full.begin(), Same);
}

Entry BuiltIn(size_t parts) {
  Name name = {std::string(kDefaultCatalog), std::string(kDefaultSchema)};
  name.resize(parts);
  return {.name = name, .kind = parts == 1 ? Kind::kCatalog : Kind::kSchema};
}

void CheckName(const Name& name) {
  if (!IsValidPart(name.back())) {
    throw Error(ErrorKind::kQuery,
                "[INVALID_SCHEMA_OR_RELATION_NAME] {:?} cannot be a name in the catalog: a name "
                "has 1 to {} bytes, and no dot, slash or control character. Write a table's path "
                "as delta.`path`",
                name.back(), limits::kCatalogNameBytes);
  }
  for (const char* reserved :
       {"delta", "information_schema", "memory", "pg_catalog", "system", "temp"}) {
    if (name.size() < 3 && Same(name.back(), reserved)) {
      throw Error(ErrorKind::kQuery, "The name '{}' is reserved. Choose another", name.back());
    }
  }
}

void Insert(Sqlite& sqlite, const Entry& entry) {
  // A managed table's place follows from its id, so that the home folder can be moved.
  sqlite.Run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
             {entry.id, Part(entry.name, 0), Part(entry.name, 1), Part(entry.name, 2),
              kKinds[static_cast<size_t>(entry.kind)], entry.comment,
              entry.kind == Kind::kExternalTable ? entry.location : "", entry.definition,
              entry.dialect, std::to_string(entry.created_ms)});
  if (entry.kind == Kind::kCatalog) {
    Insert(sqlite, {.name = {entry.name[0], std::string(kDefaultSchema)},
                    .kind = Kind::kSchema,
                    .id = UuidText(RandomUuid()),
                    .created_ms = entry.created_ms});
  }
}

void DeleteTree(storage::Storage& storage, const std::string& folder) {
  for (const auto& [name, kind] : storage.List(folder)) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (kind == storage::EntryKind::kFolder) DeleteTree(storage, path);
    storage.Delete(path);
  }
  storage.Delete(folder);
}

}  // namespace

std::string NameText(const Name& name) {
  return fmt::to_string(fmt::join(name, "."));
}

bool IsValidPart(std::string_view part) {
  const auto forbidden = [](unsigned char c) {
    return c < ' ' || c == 0x7F || c == '.' || c == '/';
  };
  return !part.empty() && part.size() <= limits::kCatalogNameBytes &&
         std::ranges::none_of(part, forbidden);
}

Catalog::Catalog(std::string home) : home_(std::move(home)) {}
Catalog::~Catalog() = default;

Sqlite* Catalog::Open(bool create) {
  if (sqlite_) return sqlite_.get();
  storage::Storage& storage = storage::LocalStorage();
  const std::string path = home_ + "/catalog.sqlite";
  if (!storage.Examine(path)) {
    if (!create) return nullptr;
    std::vector<std::string> parents = storage.CreateFolders(home_);
    for (std::string& folder : parents) folder += "/..";
    storage.Sync(parents);
  }
  auto sqlite = std::make_unique<Sqlite>(path);
  const auto version = [&] { return std::stoi(sqlite->Run("PRAGMA user_version")[0][0]); };
  if (version() == 0) {
    sqlite->Transact([&] {
      if (version() != 0) return;
      for (const char* statement : kTables) sqlite->Run(statement);
      Insert(*sqlite,
             {.name = BuiltIn(1).name, .id = UuidText(RandomUuid()), .created_ms = NowMs()});
      sqlite->Run(fmt::format("PRAGMA user_version = {}", kFormatVersion));
      created_ = true;
    });
  }
  if (version() > kFormatVersion) {
    throw Error(ErrorKind::kUnsupported,
                "The catalog '{}' has format version {}, and this Lakelet reads up to {}. Use a "
                "newer Lakelet, or another --home",
                path, version(), kFormatVersion);
  }
  sqlite_ = std::move(sqlite);
  return sqlite_.get();
}

bool Catalog::CreateHome() {
  const std::scoped_lock lock(mutex_);
  Open(true);
  return std::exchange(created_, false);
}

std::vector<Entry> Catalog::Select(const std::string& condition, const Name& name) {
  const std::scoped_lock lock(mutex_);
  std::vector<Entry> entries;
  Sqlite* sqlite = Open(false);
  if (sqlite == nullptr) return entries;
  const std::string query = "SELECT *, ?3 FROM entries WHERE " + condition;
  for (Sqlite::Row& row : sqlite->Run(query, {Part(name, 0), Part(name, 1), Part(name, 2)})) {
    const auto* kind = std::ranges::find(kKinds, row[4]);
    if (kind == kKinds.end()) continue;
    Entry entry{.name = {row[1], row[2], row[3]},
                .kind = static_cast<Kind>(kind - kKinds.begin()),
                .id = row[0],
                .comment = row[5],
                .location = row[6],
                .definition = row[7],
                .dialect = row[8],
                .created_ms = std::stoll(row[9]),
                .dropped_ms = std::stoll(row[10])};
    std::erase(entry.name, "");
    if (entry.kind == Kind::kManagedTable) entry.location = home_ + "/tables/" + entry.id;
    entries.push_back(std::move(entry));
  }
  return entries;
}

void Catalog::Change(const std::function<void(Sqlite&)>& work) {
  const std::scoped_lock lock(mutex_);
  Sqlite& sqlite = *Open(true);
  sqlite.Transact([&] { work(sqlite); });
}

std::optional<Entry> Catalog::Find(const Name& name) {
  if (!std::ranges::all_of(name, IsValidPart)) return std::nullopt;
  const auto found = Select("dropped_ms = 0 AND catalog = ?1 AND schema = ?2 AND name = ?3", name);
  if (!found.empty()) return found.front();
  if (IsBuiltIn(name)) return BuiltIn(name.size());
  return std::nullopt;
}

std::vector<Entry> Catalog::List(const Name& parent) {
  constexpr std::array kInside = {"schema = '' ORDER BY catalog",
                                  "catalog = ?1 AND schema <> '' AND name = '' ORDER BY schema",
                                  "catalog = ?1 AND schema = ?2 AND name <> '' ORDER BY name"};
  std::vector<Entry> entries =
      Select(std::string("dropped_ms = 0 AND ") + kInside.at(parent.size()), parent);
  if (entries.empty() && parent.size() < 2 && IsBuiltIn(parent))
    return {BuiltIn(parent.size() + 1)};
  return entries;
}

std::vector<Entry> Catalog::ListDropped(const Name& schema) {
  return Select("dropped_ms > 0 AND catalog = ?1 AND schema = ?2 ORDER BY dropped_ms DESC", schema);
}

std::vector<Entry> Catalog::ListAllTables() {
  return Select("kind IN ('managed', 'external') AND (dropped_ms = 0 OR dropped_ms >= 0 + ?1)",
                {std::to_string(NowMs() - kUndropMs)});
}

Entry Catalog::Require(const Name& name) {
  if (std::optional<Entry> entry = Find(name)) return *entry;
  constexpr std::array kClasses = {"CATALOG", "SCHEMA", "TABLE_OR_VIEW"};
  constexpr std::array kNouns = {"catalog", "schema", "table or view"};
  throw Error(ErrorKind::kNotFound, "[{}_NOT_FOUND] There is no {} named {}",
              kClasses.at(name.size() - 1), kNouns.at(name.size() - 1), NameText(name));
}

void Catalog::RequireFree(const Name& name) {
  Require({name.begin(), name.end() - 1});
  if (Find(name)) {
    throw Error(ErrorKind::kQuery, "[TABLE_OR_VIEW_ALREADY_EXISTS] {} already exists",
                NameText(name));
  }
}

Entry Catalog::NewEntry(Name name, Kind kind) {
  CheckName(name);
  if (name.size() > 1) {
    std::ranges::copy(Require({name.begin(), name.end() - 1}).name, name.begin());
  }
  Entry entry{
      .name = std::move(name), .kind = kind, .id = UuidText(RandomUuid()), .created_ms = NowMs()};
  if (kind == Kind::kManagedTable) entry.location = home_ + "/tables/" + entry.id;
  return entry;
}

bool Catalog::Create(const Entry& entry, bool replace) {
  bool created = false;
  Change([&](Sqlite& sqlite) {
    if (entry.name.size() > 1) Require({entry.name.begin(), entry.name.end() - 1});
    if (const std::optional<Entry> old = Find(entry.name)) {
      if (!replace || old->kind != Kind::kView) return;
      sqlite.Run("DELETE FROM entries WHERE id = ?", {old->id});
    }
    Insert(sqlite, entry);
    created = true;
  });
  return created;
}

void Catalog::Drop(const Name& name, bool cascade) {
  if (IsBuiltIn(name)) {
    throw Error(ErrorKind::kQuery, "{} is built in, and cannot be dropped", NameText(name));
  }
  Require(name);
  Change([&](Sqlite& sqlite) {
    const std::vector<Entry> entries =
        Select("dropped_ms = 0 AND catalog = ?1 AND ?2 IN (schema, '') AND ?3 IN (name, '')", name);
    for (const Entry& entry : entries) {
      const bool implied = entry.kind == Kind::kSchema && entry.name[1] == kDefaultSchema;
      if (entry.name.size() > name.size() && !implied && !cascade) {
        throw Error(ErrorKind::kQuery,
                    "[{}_NOT_EMPTY] {} still holds {}. Drop that, or add CASCADE",
                    name.size() == 1 ? "CATALOG" : "SCHEMA", NameText(name), NameText(entry.name));
      }
      if (entry.IsTable()) {
        // Later than any earlier drop, so that Undrop finds the last one.
        sqlite.Run(
            "UPDATE entries SET dropped_ms = (SELECT max(max(dropped_ms) + 1, 0 + ?) FROM entries) "
            "WHERE id = ?",
            {std::to_string(NowMs()), entry.id});
      } else {
        sqlite.Run("DELETE FROM entries WHERE id = ?", {entry.id});
      }
    }
  });
}

void Catalog::Undrop(const Name& name) {
  Change([&](Sqlite& sqlite) {
    const std::vector<Entry> dropped = Select(
        "dropped_ms > 0 AND catalog = ?1 AND schema = ?2 AND name = ?3 ORDER BY dropped_ms DESC",
        name);
    if (dropped.empty()) {
      throw Error(ErrorKind::kNotFound,
                  "[TABLE_OR_VIEW_NOT_FOUND] No table named {} was dropped in the last 7 days",
                  NameText(name));
    }
    RequireFree(name);
    sqlite.Run("UPDATE entries SET dropped_ms = 0 WHERE id = ?", {dropped.front().id});
  });
}

void Catalog::Purge(int64_t dropped_before_ms) {
  const std::string expired = "dropped_ms > 0 AND dropped_ms < 0 + ?1";
  if (Select(expired, {std::to_string(dropped_before_ms)}).empty()) return;
  // Forgotten first: a crash may then leave files behind, but never half a table to bring back.
  std::vector<Entry> entries;
  Change([&](Sqlite& sqlite) {
    entries = Select(expired, {std::to_string(dropped_before_ms)});
    for (const Entry& entry : entries) sqlite.Run("DELETE FROM entries WHERE id = ?", {entry.id});
  });
  for (const Entry& entry : entries) Discard(entry);
}

void Catalog::Discard(const Entry& entry) {
  if (entry.kind == Kind::kManagedTable && IsValidPart(entry.id)) {
    DeleteTree(storage::LocalStorage(), entry.location);
  }
}

void Catalog::Rename(const Name& from, const Name& to) {
  CheckName(to);
  Change([&](Sqlite& sqlite) {
    const Entry entry = Require(from);
    RequireFree(to);
    sqlite.Run("UPDATE entries SET catalog = ?, schema = ?, name = ? WHERE id = ?",
               {to.at(0), to.at(1), to.at(2), entry.id});
  });
}

}  // namespace lakelet::catalog
