#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace lakelet::catalog {

class Sqlite;

inline constexpr std::string_view kDefaultCatalog = "main";
inline constexpr std::string_view kDefaultSchema = "default";

// A catalog has one part, a schema two, and a table or a view three. Case is kept, but not
// compared.
using Name = std::vector<std::string>;

std::string NameText(const Name& name);

// False for a part that no entry can have, such as a file's name.
bool IsValidPart(std::string_view part);

enum class Kind : uint8_t { kCatalog, kSchema, kManagedTable, kExternalTable, kView };

struct Entry {
  Name name;
  Kind kind = Kind::kCatalog;
  std::string id;
  std::string comment;     // a table's own is in its Delta log
  std::string location;    // of a table
  std::string definition;  // of a view: its CREATE VIEW statement
  std::string dialect;     // of a view
  int64_t created_ms = 0;
  int64_t dropped_ms = 0;

  bool IsTable() const { return kind == Kind::kManagedTable || kind == Kind::kExternalTable; }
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

  std::optional<Entry> Find(const Name& name);

  // Throws if there is no such entry.
  Entry Require(const Name& name);

  // What is directly inside `parent`, by name: the catalogs if it is empty.
  std::vector<Entry> List(const Name& parent);

  // Tables that were dropped from a schema and can be brought back, newest first.
  std::vector<Entry> ListDropped(const Name& schema);

  // The tables of every schema, with those that were dropped and can be brought back.
  std::vector<Entry> ListAllTables();

  // Checks the name, and returns an entry to fill in and pass to Create. That of a managed table
  // has a location, which does not exist yet.
  Entry NewEntry(Name name, Kind kind);

  // Returns false if the name is taken. With `replace`, a view takes the place of another.
  [[nodiscard]] bool Create(const Entry& entry, bool replace = false);

  // Deletes the files of a managed table that Create did not accept.
  static void Discard(const Entry& entry);

  // Removes an entry, and with `cascade` all that is in it. No table's files are deleted before
  // Purge, and an external table's never are.
  void Drop(const Name& name, bool cascade);

  // Brings back the table that was last dropped under a name.
  void Undrop(const Name& name);

  // Forgets the tables that were dropped before a time, and deletes the files of the managed ones.
  void Purge(int64_t dropped_before_ms);

  void Rename(const Name& from, const Name& to);

 private:
  // Null if there is no catalog yet and `create` is false.
  Sqlite* Open(bool create);
  std::vector<Entry> Select(const std::string& condition, const Name& name);
  void Change(const std::function<void(Sqlite&)>& work);
  void RequireFree(const Name& name);

  std::string home_;
  std::recursive_mutex mutex_;
  std::unique_ptr<Sqlite> sqlite_;
  bool created_ = false;
};

}  // namespace lakelet::catalog
