#pragma once

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/transaction/transaction.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/dialect/ast.h"

namespace lakelet::engine {

// Entries are made for each lookup, so they are never stale, and live as long as the transaction.
class CatalogTransaction final : public duckdb::Transaction {
 public:
  using Transaction::Transaction;

  static duckdb::CatalogEntry& Keep(ClientContext& context, duckdb::Catalog& catalog,
                                    duckdb::unique_ptr<duckdb::CatalogEntry> entry);

 private:
  std::mutex mutex_;
  std::vector<duckdb::unique_ptr<duckdb::CatalogEntry>> entries_;
};

// A schema of the catalog, or the one of `delta`, in which a name is a path.
duckdb::SchemaCatalogEntry& NewSchemaEntry(ClientContext& context, duckdb::Catalog& catalog,
                                           const std::string& name,
                                           const std::string& comment = "");

// For a change that DuckDB planned itself, because it came in a form that Lakelet does not run.
[[noreturn]] void RefuseForm(std::string_view what);

}  // namespace lakelet::engine
