#include "engine/delta/lakehouse.h"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/client_data.hpp>
#include <filesystem>

#include "base/error.h"
#include "base/parallel.h"
#include "catalog/mounts.h"
#include "delta/history.h"
#include "delta/latest_definition.h"
#include "delta/paths.h"
#include "delta/text.h"
#include "engine/delta/checkpoint_codec.h"
#include "engine/delta/query.h"
#include "engine/delta/shared_files.h"
#include "engine/delta/types.h"
#include "engine/internal/database_manager.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

constexpr size_t kRecentTables = 64;

bool IsTemporary(ClientContext& context, const std::string& name) {
  bool found = false;
  InTransaction(context, [&] {
    const duckdb::EntryLookupInfo lookup(duckdb::CatalogType::TABLE_ENTRY,
                                         NameOf({"temp", "main", name}));
    found = static_cast<bool>(
        duckdb::Catalog::GetEntry(context, lookup, duckdb::OnEntryNotFound::RETURN_NULL));
  });
  return found;
}

}  // namespace

Lakehouse::Lakehouse(duckdb::DatabaseInstance& database, std::string home)
    : names_(std::move(home)), codec_(MakeCheckpointCodec(database)) {
  names_.SpareFromPurge([this](auto& dropped) { SpareSourcesOfClones(*this, dropped); });
}

Lakehouse& Lakehouse::Of(duckdb::DatabaseInstance& database) {
  return static_cast<Lakehouse&>(
      *duckdb::StorageExtension::Find(database.config, kCatalogType)->storage_info);
}

catalog::Catalog& Lakehouse::WritableNames(ClientContext& context) {
  if (names_.CreateHome()) {
    SessionState::Of(context).Notify(
        fmt::format("Created a home for tables in '{}'. --home or LAKELET_HOME chooses another",
                    names_.Home()));
  }
  return names_;
}

std::string Lakehouse::LocalPath(const std::string& location) {
  return duckdb::FileSystem::ExpandPath(catalog::LocalPath(names_, location), nullptr);
}

bool Lakehouse::HasLog(const std::string& location) {
  std::error_code absent;
  return std::filesystem::is_directory(LocalPath(location) + "/_delta_log", absent);
}

std::shared_ptr<delta::Table> Lakehouse::Open(const std::string& location) {
  std::string root = delta::CanonicalRoot(LocalPath(location));
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, root, &delta::Table::Root);
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
  } else {
    recent_.push_front(
        std::make_shared<delta::Table>(storage::LocalStorage(), *codec_, std::move(root)));
    if (recent_.size() > kRecentTables) recent_.pop_back();
  }
  return recent_.front();
}

std::vector<std::shared_ptr<const delta::Definition>> Lakehouse::Survey(
    std::span<const catalog::Entry> entries, size_t threads) {
  std::vector<std::shared_ptr<const delta::Definition>> definitions(entries.size());
  // Many small files keep each thread waiting for the system, so there are more threads than cores.
  threads = std::clamp(entries.size() / kRecentTables, threads, 4 * threads);
  ParallelFor(entries.size(), threads, [&](size_t i, size_t /*worker*/) {
    if (!entries[i].IsTable()) return;
    const std::string& location = entries[i].location;
    try {
      if (entries.size() > kRecentTables) {
        // So many tables would only push each other, and those in use, out of `recent_`.
        delta::Table table(storage::LocalStorage(), *codec_, LocalPath(location));
        definitions[i] = delta::LatestDefinition(table);
      } else if (const delta::SnapshotPtr snapshot = Open(location)->Find()) {
        definitions[i] = snapshot->definition;
      }
    } catch (const Error&) {
      definitions[i] = nullptr;
    }
  });
  return definitions;
}

ReadSet& ReadSet::Of(ClientContext& context) {
  return *context.registered_state->GetOrCreate<ReadSet>("lakelet_reads");
}

delta::SnapshotPtr ReadSet::Find(delta::Table& table) {
  delta::SnapshotPtr& snapshot = snapshots_[table.Root()];
  if (!snapshot) snapshot = table.Find();
  return snapshot;
}

delta::SnapshotPtr ReadSet::Latest(delta::Table& table) {
  delta::SnapshotPtr& snapshot = snapshots_[table.Root()];
  if (!snapshot) snapshot = table.Latest();
  return snapshot;
}

std::shared_ptr<delta::Predicate> ReadSet::AddScan(const std::string& root) {
  return scans_.emplace(root, std::make_shared<delta::Predicate>())->second;
}

std::vector<delta::Predicate> ReadSet::ScansOf(const std::string& root) const {
  std::vector<delta::Predicate> predicates;
  for (auto [scan, end] = scans_.equal_range(root); scan != end; ++scan)
    predicates.push_back(*scan->second);
  return predicates;
}

void ReadSet::Clear() {
  snapshots_.clear();
  scans_.clear();
}

bool IsOurCatalog(ClientContext& context, const std::string& name) {
  const auto database = duckdb::DatabaseManager::Get(context).GetDatabase(Identifier(name));
  if (database) return database->GetCatalog().GetCatalogType() == kCatalogType;
  return Identifier(name) != TEMP_CATALOG && Identifier(name) != SYSTEM_CATALOG;
}

catalog::Name FullSchemaName(ClientContext& context, std::vector<std::string> parts) {
  const duckdb::CatalogSearchEntry& current =
      context.client_data->catalog_search_path->GetDefault();
  if (parts.empty()) parts.push_back(TextOf(current.GetSchema()));
  if (parts.size() == 1) {
    parts.insert(parts.begin(), TextOf(duckdb::DatabaseManager::GetDefaultDatabase(context)));
  }
  if (parts.size() > 2) {
    throw Error(ErrorKind::kQuery, "{} has too many parts for a schema", catalog::NameText(parts));
  }
  return parts;
}

std::optional<Target> Resolve(ClientContext& context, const std::vector<std::string>& parts,
                              bool creating) {
  if (parts.size() == 2 && delta::SameName(parts[0], kPathCatalog))
    return Target{.location = parts[1]};
  if (parts.size() == 1 && !creating && IsTemporary(context, parts[0])) return std::nullopt;
  if (parts.empty() || parts.size() > 3) return std::nullopt;
  if (parts.size() == 1 && !catalog::IsValidPart(parts[0]) &&
      Lakehouse::Of(context).HasLog(parts[0])) {
    return Target{.location = parts[0]};
  }

  catalog::Catalog& names = Lakehouse::Of(context).Names();
  Target target{.name = FullSchemaName(context, {parts.begin(), parts.end() - 1})};
  // As in DuckDB, the first of two parts can name a catalog.
  if (parts.size() == 2 && !names.Find(target.name)) {
    if (!IsOurCatalog(context, parts[0])) return std::nullopt;
    if (names.Find({parts[0]})) target.name = {parts[0], std::string(catalog::kDefaultSchema)};
  }
  if (!IsOurCatalog(context, target.name[0])) return std::nullopt;
  target.name.push_back(parts.back());
  target.entry = names.Find(target.name);
  if (target.entry) target.location = target.entry->location;
  return target;
}

std::shared_ptr<delta::Table> OpenTable(ClientContext& context, const Target& target) {
  if (target.name.empty() || (target.entry && target.entry->IsTable())) {
    return Lakehouse::Of(context).Open(target.location);
  }
  if (target.entry) throw Error(ErrorKind::kQuery, "{} is a view, not a table", target.Text());
  throw Error(ErrorKind::kNotFound,
              "[TABLE_OR_VIEW_NOT_FOUND] There is no table named {}. SHOW TABLES lists them, and a "
              "path is written './path' or delta.`path`",
              target.Text());
}

std::shared_ptr<delta::Table> OpenTable(ClientContext& context,
                                        const std::vector<std::string>& parts) {
  const std::optional<Target> target = Resolve(context, parts);
  if (!target) {
    throw Error(ErrorKind::kQuery, "[DELTA_MISSING_DELTA_TABLE] {} is not a Delta table",
                catalog::NameText(parts));
  }
  return OpenTable(context, *target);
}

int64_t MillisecondsOf(ClientContext& context, const Value& time) {
  const auto scalar = ToScalar(time.CastAs(context, LogicalType::TIMESTAMP_TZ));
  if (!scalar) throw Error(ErrorKind::kQuery, "[DELTA_TIMESTAMP_INVALID] The time is NULL");
  return static_cast<int64_t>(std::get<delta::Int128>(*scalar) / 1000);
}

int64_t VersionAsOf(ClientContext& context, delta::Table& table, bool by_time, const Value& value) {
  if (by_time) return delta::CommitTimes(table).VersionAsOf(MillisecondsOf(context, value));
  const std::optional<int64_t> version = delta::ParseInteger(value.ToString());
  if (!version)
    throw Error(ErrorKind::kQuery, "A version is a whole number, not {}", value.ToString());
  return *version;
}

}  // namespace lakelet::engine
