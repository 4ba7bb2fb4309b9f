#include "catalog/catalog.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/uuid.h"
#include "catalog/home_format.h"
#include "catalog/sqlite.h"
#include "storage/storage.h"

namespace lakelet::catalog {
namespace {

// A part that a name lacks is empty. `dropped_ms` is 0 until a table or a volume is dropped.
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
          dropped_ms INTEGER NOT NULL,
          details TEXT NOT NULL,
          updated_ms INTEGER NOT NULL))",
     "CREATE INDEX entries_by_name ON entries (dropped_ms, catalog, schema, name)",
     R"(CREATE TABLE grants (
          id TEXT, principal TEXT, privilege TEXT, PRIMARY KEY (id, principal, privilege)))",
     "CREATE TABLE clones (location TEXT PRIMARY KEY)",
     R"(CREATE TRIGGER forget_grants AFTER DELETE ON entries
        BEGIN DELETE FROM grants WHERE id = old.id; END)"});

// In the order of Kind.
constexpr auto kKinds =
    std::to_array<std::string_view>({"catalog", "schema", "managed", "external", "view",
                                     "managed volume", "external volume", "function"});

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
  // A managed entry's place follows from its id, so that the home folder can be moved.
  sqlite.Run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?10)",
             {entry.id, Part(entry.name, 0), Part(entry.name, 1), Part(entry.name, 2),
              kKinds[static_cast<size_t>(entry.kind)], entry.comment,
              entry.IsManaged() ? "" : entry.location, entry.definition, entry.dialect,
              std::to_string(entry.created_ms), entry.details});
  if (entry.kind == Kind::kCatalog) {
    Insert(sqlite, {.name = {entry.name[0], std::string(kDefaultSchema)},
                    .kind = Kind::kSchema,
                    .id = UuidText(RandomUuid()),
                    .created_ms = entry.created_ms});
  }
}

}  // namespace

Space Entry::InSpace() const {
  if (kind == Kind::kFunction) return Space::kFunctions;
  return kind > Kind::kView ? Space::kVolumes : Space::kRelations;
}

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
    if (!create) return nullptr;
    const auto create_tables = [&] {
      if (version() != 0) return;
      for (const char* statement : kTables) sqlite->Run(statement);
      Insert(*sqlite,
             {.name = BuiltIn(1).name, .id = UuidText(RandomUuid()), .created_ms = NowMs()});
      sqlite->Run(fmt::format("PRAGMA user_version = {}", kHomeFormat));
      created_ = true;
    };
    try {
      sqlite->Transact(create_tables);
    } catch (const Error&) {
      // If only the last sync failed, the error would say that the user's change was committed.
      // That change syncs the same folder.
      if (version() == 0) throw;
    }
  }
  RefuseNewerFormat(path, version());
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
                .details = row[11],
                .created_ms = std::stoll(row[9]),
                .updated_ms = std::stoll(row[12]),
                .dropped_ms = std::stoll(row[10])};
    std::erase(entry.name, "");
    if (entry.IsManaged()) entry.location = ManagedLocation(entry);
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::string Catalog::ManagedLocation(const Entry& entry) const {
  return home_ + (entry.IsTable() ? "/tables/" : "/volumes/") + entry.id;
}

void Catalog::CheckExternal(const std::string& location) const {
  std::error_code unreadable;
  const std::string home = std::filesystem::weakly_canonical(home_, unreadable);
  const std::string folder = std::filesystem::weakly_canonical(location, unreadable) / "";
  if (folder.starts_with(home + "/tables/") || folder.starts_with(home + "/volumes/")) {
    throw Error(ErrorKind::kQuery,
                "[LOCATION_OVERLAP] '{}' is kept for managed tables and volumes. Choose another "
                "LOCATION",
                location);
  }
}

void Catalog::Change(const std::function<void(Sqlite&)>& work) {
  const std::scoped_lock lock(mutex_);
  Sqlite& sqlite = *Open(true);
  sqlite.Transact([&] { work(sqlite); });
}

std::optional<Entry> Catalog::Find(const Name& name, Space space) {
  if (!std::ranges::all_of(name, IsValidPart)) return std::nullopt;
  const auto found = Select("dropped_ms = 0 AND catalog = ?1 AND schema = ?2 AND name = ?3", name);
  if (const auto entry = std::ranges::find(found, space, &Entry::InSpace); entry != found.end())
    return *entry;
  if (IsBuiltIn(name)) return BuiltIn(name.size());
  return std::nullopt;
}

std::vector<Entry> Catalog::List(const Name& parent, Space space) {
  constexpr std::array kInside = {"schema = '' ORDER BY catalog",
                                  "catalog = ?1 AND schema <> '' AND name = '' ORDER BY schema",
                                  "catalog = ?1 AND schema = ?2 AND name <> '' ORDER BY name"};
  std::vector<Entry> entries =
      Select(std::string("dropped_ms = 0 AND ") + kInside.at(parent.size()), parent);
  std::erase_if(entries, [&](const Entry& entry) { return entry.InSpace() != space; });
  if (entries.empty() && parent.size() < 2 && IsBuiltIn(parent))
    return {BuiltIn(parent.size() + 1)};
  return entries;
}

std::vector<Entry> Catalog::ListDropped(const Name& schema) {
  std::vector<Entry> entries =
      Select("dropped_ms > 0 AND catalog = ?1 AND schema = ?2 ORDER BY dropped_ms DESC", schema);
  std::erase_if(entries, [](const Entry& entry) { return !entry.IsTable(); });
  return entries;
}

std::vector<Entry> Catalog::ListAllTables() {
  return Select("kind IN ('managed', 'external') AND (dropped_ms = 0 OR dropped_ms >= 0 + ?1)",
                {std::to_string(NowMs() - kUndropMs)});
}

Entry Catalog::Require(const Name& name, Space space) {
  if (std::optional<Entry> entry = Find(name, space)) return *entry;
  constexpr std::array kClasses = {"CATALOG", "SCHEMA", "TABLE_OR_VIEW", "UC_VOLUME", "ROUTINE"};
  constexpr std::array kNouns = {"catalog", "schema", "table or view", "volume", "function"};
  const size_t sort = name.size() - 1 + static_cast<size_t>(space);
  throw Error(ErrorKind::kNotFound, "[{}_NOT_FOUND] There is no {} named {}{}", kClasses.at(sort),
              kNouns.at(sort), NameText(name),
              sort < 2 ? fmt::format(". CREATE {} makes one", kClasses.at(sort)) : "");
}

void Catalog::RequireFree(const Name& name, Space space) {
  if (name.size() > 1) Require({name.begin(), name.end() - 1});
  if (Find(name, space)) {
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
  entry.updated_ms = entry.created_ms;
  if (entry.IsManaged()) entry.location = ManagedLocation(entry);
  return entry;
}

bool Catalog::Create(const Entry& entry, bool replace) {
  bool created = false;
  Change([&](Sqlite& sqlite) {
    if (entry.name.size() > 1) Require({entry.name.begin(), entry.name.end() - 1});
    if (const std::optional<Entry> old = Find(entry.name, entry.InSpace())) {
      if (!replace || old->definition.empty()) return;
      sqlite.Run("DELETE FROM entries WHERE id = ?", {old->id});
    }
    if (entry.InSpace() == Space::kVolumes && entry.location.starts_with('/'))
      storage::LocalStorage().CreateFolders(entry.location);
    Insert(sqlite, entry);
    created = true;
  });
  return created;
}

Entry Catalog::Update(const Name& name, Space space, const std::function<void(Entry&)>& change) {
  Entry entry;
  Change([&](Sqlite& sqlite) {
    entry = Require(name, space);
    change(entry);
    entry.updated_ms = NowMs();
    sqlite.Run("UPDATE entries SET comment = ?, details = ?, updated_ms = ? WHERE id = ?",
               {entry.comment, entry.details, std::to_string(entry.updated_ms), entry.id});
  });
  return entry;
}

void Catalog::Drop(const Name& name, bool cascade, Space space) {
  if (IsBuiltIn(name)) {
    throw Error(ErrorKind::kQuery, "{} is built in, and cannot be dropped", NameText(name));
  }
  Require(name, space);
  Change([&](Sqlite& sqlite) {
    const std::vector<Entry> entries = Select(std::string("dropped_ms = 0 AND catalog = ?1") +
                                                  (name.size() > 1 ? " AND schema = ?2" : "") +
                                                  (name.size() > 2 ? " AND name = ?3" : ""),
                                              name);
    for (const Entry& entry : entries) {
      if (name.size() == 3 && entry.InSpace() != space) continue;
      const bool implied = entry.kind == Kind::kSchema && entry.name[1] == kDefaultSchema;
      if (entry.name.size() > name.size() && !implied && !cascade) {
        throw Error(ErrorKind::kQuery,
                    "[{}_NOT_EMPTY] {} still holds {}. Drop that, or add CASCADE",
                    name.size() == 1 ? "CATALOG" : "SCHEMA", NameText(name), NameText(entry.name));
      }
      if (!entry.location.empty()) {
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
    std::vector<Entry> dropped = ListDropped(name);
    std::erase_if(dropped, [&](const Entry& entry) { return !Same(entry.name[2], name.at(2)); });
    if (dropped.empty()) {
      throw Error(ErrorKind::kNotFound,
                  "[TABLE_OR_VIEW_NOT_FOUND] No table named {} was dropped in the last 7 days",
                  NameText(name));
    }
    RequireFree(name, Space::kRelations);
    sqlite.Run("UPDATE entries SET dropped_ms = 0 WHERE id = ?", {dropped.front().id});
  });
}

void Catalog::NoteClone(const std::string& location) {
  Change(
      [&](Sqlite& sqlite) { sqlite.Run("INSERT OR IGNORE INTO clones VALUES (?)", {location}); });
}

std::vector<std::string> Catalog::ListClones() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> locations;
  if (Sqlite* sqlite = Open(false)) {
    for (const Sqlite::Row& row : sqlite->Run("SELECT * FROM clones")) locations.push_back(row[0]);
  }
  return locations;
}

void Catalog::Rename(const Name& from, const Name& to, Space space) {
  if (IsBuiltIn(from)) {
    throw Error(ErrorKind::kQuery, "{} is built in, and cannot be renamed", NameText(from));
  }
  CheckName(to);
  Change([&](Sqlite& sqlite) {
    const Entry entry = Require(from, space);
    RequireFree(to, space);
    if (to.size() == 3) {
      sqlite.Run("UPDATE entries SET catalog = ?, schema = ?, name = ? WHERE id = ?",
                 {to[0], to[1], to[2], entry.id});
    } else {
      sqlite.Run(
          "UPDATE entries SET catalog = ?1, schema = iif(?2 = '', schema, ?2) "
          "WHERE catalog = ?3 AND ?4 IN (schema, '')",
          {to[0], Part(to, 1), entry.name[0], Part(entry.name, 1)});
    }
  });
}

}  // namespace lakelet::catalog
