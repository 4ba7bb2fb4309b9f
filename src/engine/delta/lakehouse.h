#pragma once

#include <duckdb/storage/storage_extension.hpp>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "delta/skipping.h"
#include "delta/table.h"
#include "engine/dialect/ast.h"

namespace lakelet::engine {

// The name of the storage extension, and so the type of its catalogs.
inline constexpr const char* kCatalogType = "lakelet";

// The catalog in which a table's name is its path.
inline constexpr const char* kPathCatalog = "delta";

// What all the sessions of a database share: the catalog, and the snapshots of recent tables.
// Callable from any thread.
class Lakehouse final : public duckdb::StorageExtensionInfo {
 public:
  Lakehouse(duckdb::DatabaseInstance& database, std::string home);

  static Lakehouse& Of(duckdb::DatabaseInstance& database);
  static Lakehouse& Of(ClientContext& context) { return Of(*context.db); }

  catalog::Catalog& Names() { return names_; }

  // The catalog, once the home folder exists. If this creates it, the user is told.
  catalog::Catalog& WritableNames(ClientContext& context);

  // Whether there is a folder at `location` that has a Delta log. Any text will do.
  bool HasLog(const std::string& location);

  // There need not be a table at `location` yet.
  std::shared_ptr<delta::Table> Open(const std::string& location);

  // The latest definition of the table at each entry. Null for views, and where it cannot be read.
  std::vector<std::shared_ptr<const delta::Definition>> Survey(
      std::span<const catalog::Entry> entries, size_t threads);

 private:
  std::string LocalPath(const std::string& location);

  catalog::Catalog names_;
  std::unique_ptr<delta::CheckpointCodec> codec_;
  std::mutex mutex_;
  std::list<std::shared_ptr<delta::Table>> recent_;  // newest first
};

// What a session's statement, or its transaction, has read. For the session's thread.
class ReadSet final : public duckdb::ClientContextState {
 public:
  static ReadSet& Of(ClientContext& context);

  // The same snapshot however often the table is named. Null if there is no table.
  delta::SnapshotPtr Find(delta::Table& table);
  delta::SnapshotPtr Latest(delta::Table& table);

  // Records a scan of all of a table. The scan narrows the predicate as filters are pushed into it.
  std::shared_ptr<delta::Predicate> AddScan(const std::string& root);
  std::vector<delta::Predicate> ScansOf(const std::string& root) const;

  void Clear();

 private:
  std::map<std::string, delta::SnapshotPtr> snapshots_;
  std::multimap<std::string, std::shared_ptr<delta::Predicate>> scans_;
};

// What a name in a statement means.
struct Target {
  catalog::Name name;                   // in full; empty for a path
  std::optional<catalog::Entry> entry;  // if the catalog has that name
  std::string location;                 // empty unless it is a path, or a table in the catalog

  std::string Text() const { return name.empty() ? location : catalog::NameText(name); }
};

// Whether a catalog is one of Lakelet's, and not a database of DuckDB's.
bool IsOurCatalog(ClientContext& context, const std::string& name);

// Completes the name of a schema from the session's current one.
catalog::Name FullSchemaName(ClientContext& context, std::vector<std::string> parts);

// Nothing if the name is DuckDB's to resolve, as that of a temporary table is. One that is to be
// created is never taken for a temporary table.
std::optional<Target> Resolve(ClientContext& context, const std::vector<std::string>& parts,
                              bool creating = false);

// Throws unless the target is a path or a table.
std::shared_ptr<delta::Table> OpenTable(ClientContext& context, const Target& target);
std::shared_ptr<delta::Table> OpenTable(ClientContext& context,
                                        const std::vector<std::string>& parts);

// The version that VERSION AS OF or TIMESTAMP AS OF means. Text is in the session's time zone.
int64_t VersionAsOf(ClientContext& context, delta::Table& table, bool by_time, const Value& value);
int64_t MillisecondsOf(ClientContext& context, const Value& time);

}  // namespace lakelet::engine
