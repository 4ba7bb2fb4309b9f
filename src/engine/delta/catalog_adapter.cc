#include "engine/delta/catalog_adapter.h"

#include <duckdb/catalog/catalog_entry/scalar_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry_retriever.hpp>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/parser/parsed_data/attach_info.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>
#include <duckdb/storage/database_size.hpp>
#include <duckdb/transaction/transaction_manager.hpp>

#include "engine/delta/catalog_entries.h"
#include "engine/delta/lakehouse.h"
#include "engine/internal/database_manager.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::OnEntryNotFound;
using duckdb::PhysicalOperator;
using duckdb::PhysicalPlanGenerator;
using SchemaPtr = duckdb::optional_ptr<duckdb::SchemaCatalogEntry>;

class CatalogAdapter final : public duckdb::Catalog {
 public:
  using Catalog::Catalog;

  void Initialize(bool /*load_builtin*/) override {}
  std::string GetCatalogType() override { return kCatalogType; }
  duckdb::optional<Identifier> GetDefaultSchema() const override {
    return Identifier(catalog::kDefaultSchema);
  }
  bool SupportsTimeTravel() const override { return true; }
  bool InMemory() override { return false; }
  std::string GetDBPath() override { return ""; }
  duckdb::DatabaseSize GetDatabaseSize(ClientContext& /*context*/) override { return {}; }

  SchemaPtr LookupSchema(duckdb::CatalogTransaction access, const duckdb::EntryLookupInfo& lookup,
                         OnEntryNotFound if_missing) override {
    ClientContext& context = access.GetContext();
    const std::string& schema = lookup.GetEntryName();
    const catalog::Name name = {TextOf(GetName()), schema};
    return Guard([&]() -> SchemaPtr {
      if (schema == catalog::kDefaultSchema &&
          (name[0] == catalog::kDefaultCatalog || name[0] == kPathCatalog)) {
        return NewSchemaEntry(context, *this, schema);
      }
      if (const auto entry = Lakehouse::Of(context).Names().Find(name)) {
        return NewSchemaEntry(context, *this, entry->name[1]);
      }
      if (if_missing == OnEntryNotFound::RETURN_NULL) return nullptr;
      throw Error(ErrorKind::kNotFound, "[SCHEMA_NOT_FOUND] There is no schema named {}",
                  catalog::NameText(name));
    });
  }

  void ScanSchemas(ClientContext& context,
                   std::function<void(duckdb::SchemaCatalogEntry&)> visit) override {
    for (const auto& entry :
         Guard([&] { return Lakehouse::Of(context).Names().List({TextOf(GetName())}); })) {
      visit(NewSchemaEntry(context, *this, entry.name[1], entry.comment));
    }
  }

  bool CheckAmbiguousCatalogOrSchema(ClientContext& context, const Identifier& name) override {
    return name != kPathCatalog && name != DEFAULT_SCHEMA && name != SYSTEM_CATALOG &&
           Catalog::CheckAmbiguousCatalogOrSchema(context, name);
  }

  duckdb::optional_ptr<duckdb::CatalogEntry> CreateSchema(
      duckdb::CatalogTransaction /*access*/, duckdb::CreateSchemaInfo& /*info*/) override {
    RefuseForm("CREATE SCHEMA");
  }
  PhysicalOperator& PlanCreateTableAs(ClientContext& /*context*/,
                                      PhysicalPlanGenerator& /*planner*/,
                                      duckdb::LogicalCreateTable& /*op*/,
                                      PhysicalOperator& /*plan*/) override {
    RefuseForm("CREATE TABLE");
  }
  PhysicalOperator& PlanInsert(ClientContext& /*context*/, PhysicalPlanGenerator& /*planner*/,
                               duckdb::LogicalInsert& /*op*/,
                               duckdb::optional_ptr<PhysicalOperator> /*plan*/) override {
    RefuseForm("INSERT");
  }
  PhysicalOperator& PlanDelete(ClientContext& /*context*/, PhysicalPlanGenerator& /*planner*/,
                               duckdb::LogicalDelete& /*op*/, PhysicalOperator& /*plan*/) override {
    RefuseForm("DELETE");
  }
  PhysicalOperator& PlanUpdate(ClientContext& /*context*/, PhysicalPlanGenerator& /*planner*/,
                               duckdb::LogicalUpdate& /*op*/, PhysicalOperator& /*plan*/) override {
    RefuseForm("UPDATE");
  }

 private:
  // Every function, type and file name in a query is looked up here first, and must cost no I/O.
  duckdb::CatalogEntryLookup TryLookupEntryInternal(
      duckdb::CatalogTransaction access, const duckdb::EntryLookupInfo& lookup) override {
    const duckdb::CatalogType type = lookup.GetCatalogType();
    const bool relation =
        type == duckdb::CatalogType::TABLE_ENTRY || type == duckdb::CatalogType::VIEW_ENTRY;
    if (!relation || (GetName() != kPathCatalog && !catalog::IsValidPart(lookup.GetEntryName())))
      return {};
    const duckdb::EntryLookupInfo parent(duckdb::CatalogType::SCHEMA_ENTRY,
                                         NameOf({TextOf(lookup.GetSchema())}));
    SchemaPtr schema = lookup.GetQualifiedName().Path().size() > 3
                           ? nullptr
                           : LookupSchema(access, parent, OnEntryNotFound::RETURN_NULL);
    return {schema, schema ? schema->LookupEntry(access, lookup) : nullptr};
  }

  void DropSchema(ClientContext& /*context*/, duckdb::DropInfo& /*info*/) override {
    RefuseForm("DROP SCHEMA");
  }
};

class Transactions final : public duckdb::TransactionManager {
 public:
  using TransactionManager::TransactionManager;

  duckdb::Transaction& StartTransaction(ClientContext& context) override {
    const std::scoped_lock lock(mutex_);
    return open_.emplace_back(*this, context);
  }
  duckdb::ErrorData CommitTransaction(ClientContext& /*context*/,
                                      duckdb::Transaction& transaction) override {
    RollbackTransaction(transaction);
    return {};
  }
  void RollbackTransaction(duckdb::Transaction& transaction) override {
    const std::scoped_lock lock(mutex_);
    open_.remove_if([&](const duckdb::Transaction& each) { return &each == &transaction; });
  }
  void Checkpoint(ClientContext& /*context*/, bool /*force*/) override {}

 private:
  std::mutex mutex_;
  std::list<CatalogTransaction> open_;
};

// DuckDB reserves the name `main`, so a catalog comes in under another and is then renamed.
duckdb::unique_ptr<duckdb::Catalog> OnAttach(
    duckdb::optional_ptr<duckdb::StorageExtensionInfo> /*lakehouse*/, ClientContext& /*context*/,
    duckdb::AttachedDatabase& database, const std::string& /*name*/, duckdb::AttachInfo& info,
    duckdb::AttachOptions& /*options*/) {
  database.SetName(Identifier(info.path));
  return make_uniq<CatalogAdapter>(database);
}

void Attach(ClientContext& context, const std::string& name) {
  duckdb::AttachInfo info;
  info.name = Identifier(kCatalogType + (":" + name));
  info.path = name;
  duckdb::AttachOptions options(context.db->config.options);
  options.db_type = kCatalogType;
  if (name == kPathCatalog) options.visibility = duckdb::AttachVisibility::HIDDEN;
  duckdb::DatabaseManager::Get(context).AttachDatabase(context, info, options);
}

}  // namespace

void RegisterCatalogs(duckdb::DatabaseInstance& database, const std::string& home) {
  auto extension = duckdb::make_shared_ptr<duckdb::StorageExtension>();
  extension->attach = OnAttach;
  extension->create_transaction_manager = [](auto /*lakehouse*/, duckdb::AttachedDatabase& attached,
                                             duckdb::Catalog& /*catalog*/) {
    return duckdb::unique_ptr<duckdb::TransactionManager>(make_uniq<Transactions>(attached));
  };
  extension->storage_info = duckdb::make_shared_ptr<Lakehouse>(database, home);
  duckdb::StorageExtension::Register(database.config, kCatalogType, std::move(extension));

  // DuckDB defines it as main.current_database(), and `main` is now a catalog too.
  duckdb::ExtensionLoader loader(database, "lakelet");
  duckdb::CreateScalarFunctionInfo current(loader.GetFunction("current_database").functions);
  current.SetName("current_catalog");
  current.on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
  loader.RegisterFunction(std::move(current));

  const duckdb::Connection connection(database);
  connection.context->RunFunctionInTransaction([&] {
    Attach(*connection.context, std::string(catalog::kDefaultCatalog));
    Attach(*connection.context, kPathCatalog);
  });
}

void UseDefaultSchema(ClientContext& context) {
  context.client_data->catalog_search_path->Set(
      duckdb::CatalogSearchEntry(Identifier(catalog::kDefaultCatalog),
                                 Identifier(catalog::kDefaultSchema)),
      duckdb::CatalogSetPathType::SET_DIRECTLY);
}

void SyncCatalogs(ClientContext& context) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  duckdb::DatabaseManager& manager = duckdb::DatabaseManager::Get(context);
  duckdb::identifier_set_t missing;
  for (const catalog::Entry& entry : Lakehouse::Of(context).Names().List({}))
    missing.emplace(entry.name[0]);
  std::vector<Identifier> dropped;
  for (const auto& database : manager.GetDatabases()) {
    const Identifier& name = database->GetName();
    if (missing.erase(name) == 0 && name != kPathCatalog && IsOurCatalog(context, TextOf(name))) {
      dropped.push_back(name);
    }
  }
  if (missing.empty() && dropped.empty()) return;
  // On a connection of its own, so that no session's ROLLBACK undoes it.
  const duckdb::Connection connection(*context.db);
  connection.context->RunFunctionInTransaction([&] {
    for (const Identifier& name : missing) Attach(*connection.context, TextOf(name));
    for (const Identifier& name : dropped) {
      manager.DetachDatabase(*connection.context, name, OnEntryNotFound::RETURN_NULL);
    }
  });
}

}  // namespace lakelet::engine
