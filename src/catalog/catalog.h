#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/descriptor.h"

namespace lakelet::catalog {

class Sqlite;

inline constexpr std::string_view kDefaultCatalog = "main";
inline constexpr std::string_view kDefaultSchema = "default";

// A catalog has one part, a schema two, and anything else three. Case is kept, but not compared.
using Name = std::vector<std::string>;

std::string NameText(const Name& name);

// False for a part that no entry can have, such as a file's name.
bool IsValidPart(std::string_view part);

enum class Kind : uint8_t {
  kCatalog,
  kSchema,
  kManagedTable,
  kExternalTable,
  kView,
  kManagedVolume,
  kExternalVolume,
  kFunction,
};

// In one schema a table, a volume and a function can have the same name. Catalogs and schemas count
// as relations.
enum class Space : uint8_t { kRelations, kVolumes, kFunctions };

struct Entry {
  Name name;
  Kind kind = Kind::kCatalog;
  std::string id;
  std::string comment;     // a table's own is in its Delta log
  std::string location;    // of a table or a volume
  std::string definition;  // of a view, its CREATE VIEW statement; of a function, its RoutineText
  std::string dialect;     // of the definition
  std::string details;     // empty, or JSON that only the REST API reads: the owner, properties
  int64_t created_ms = 0;
  int64_t updated_ms = 0;
  int64_t dropped_ms = 0;

  bool IsTable() const { return kind == Kind::kManagedTable || kind == Kind::kExternalTable; }
  bool IsManaged() const { return kind == Kind::kManagedTable || kind == Kind::kManagedVolume; }
  Space InSpace() const;
};

// Grants are kept, but nothing enforces them.
struct Grant {
  std::string principal;
  std::string privilege;  // such as USE_SCHEMA
};

// The names in a home folder. Each change is atomic and durable, and other processes see it at
// once. Until the first change nothing exists on disk, and there is only `main.default`.
// Callable from any thread.
class Catalog {
 public:
  // How long a dropped table can be brought back.
  static constexpr int64_t kUndropMs = int64_t{7} * 24 * 60 * 60 * 1000;

  // Touches no file.
  explicit Catalog(std::string home);
  ~Catalog();

  const std::string& Home() const { return home_; }

  // Creates the home folder unless it is there. Returns whether the catalog in it is new.
  bool CreateHome();

  std::optional<Entry> Find(const Name& name, Space space = Space::kRelations);

  // Throws if there is no such entry.
  Entry Require(const Name& name, Space space = Space::kRelations);

  // What is directly inside `parent`, by name: the catalogs if it is empty.
  std::vector<Entry> List(const Name& parent, Space space = Space::kRelations);

  // Tables that were dropped from a schema and can be brought back, newest first.
  std::vector<Entry> ListDropped(const Name& schema);

  // The tables of every schema, with those that were dropped and can be brought back.
  std::vector<Entry> ListAllTables();

  // Checks the name, and returns an entry to fill in and pass to Create. A managed one has a
  // location, which does not exist yet.
  Entry NewEntry(Name name, Kind kind);

  // Returns false if the name is taken. With `replace`, a view or a function takes the place of
  // another.
  [[nodiscard]] bool Create(const Entry& entry, bool replace = false);

  // Keeps what `change` does to an entry's comment and details, and returns the entry.
  Entry Update(const Name& name, Space space, const std::function<void(Entry&)>& change);

  // Throws if a place for an external table or volume is one that Purge could delete.
  void CheckExternal(const std::string& location) const;

  // Held while the files of a new managed entry are written, until Create has been called. Unless
  // the catalog has the entry by the claim's end, the files are deleted: at once, or after a crash
  // by the next Claim or Purge. It must not outlive the catalog.
  class Claim {
   public:
    Claim(Catalog& catalog, const Entry& entry);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    Catalog& catalog_;
    std::string id_;
    std::optional<storage::Descriptor> lock_;
  };

  // Remembers where shallow clones were made outside the home folder, named or not.
  void NoteClone(const std::string& location);
  std::vector<std::string> ListClones();

  // Removes an entry, and with `cascade` all that is in it. No files are deleted before Purge,
  // and those of an external table or volume never are.
  void Drop(const Name& name, bool cascade, Space space = Space::kRelations);

  // Brings back the table that was last dropped under a name.
  void Undrop(const Name& name);

  // Forgets the tables and volumes that were dropped before a time, and deletes the files of the
  // managed ones. Whatever fails is left for the next time.
  void Purge(int64_t dropped_before_ms);

  // Purge first lets `spare` take entries off its list. To be set before any thread calls it.
  void SpareFromPurge(std::function<void(std::vector<Entry>&)> spare) { spare_ = std::move(spare); }

  // A catalog or a schema takes along what is in it.
  void Rename(const Name& from, const Name& to, Space space = Space::kRelations);

  // Those on the entry with an id, by principal. The metastore's id is empty.
  std::vector<Grant> Grants(const std::string& id);

  // A privilege may be spelled as in SQL. To revoke ALL PRIVILEGES is to revoke each one.
  void ChangeGrants(const std::string& id, const std::vector<Grant>& revoked,
                    const std::vector<Grant>& granted);

 private:
  // Null if there is no catalog yet and `create` is false.
  Sqlite* Open(bool create);
  std::vector<Entry> Select(const std::string& condition, const Name& name);
  void Change(const std::function<void(Sqlite&)>& work);
  void RequireFree(const Name& name, Space space);
  std::string ManagedLocation(const Entry& entry) const;
  void Settle(const std::string& id);
  void SettleAbandoned();

  std::string home_;
  std::function<void(std::vector<Entry>&)> spare_;
  std::recursive_mutex mutex_;
  std::unique_ptr<Sqlite> sqlite_;
  bool created_ = false;
};

}  // namespace lakelet::catalog
