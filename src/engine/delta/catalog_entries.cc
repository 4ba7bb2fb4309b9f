#include "engine/delta/catalog_entries.h"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/catalog/similar_catalog_entry.hpp>
#include <duckdb/parser/constraints/not_null_constraint.hpp>
#include <duckdb/parser/parsed_data/create_schema_info.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/planner/tableref/bound_at_clause.hpp>
#include <duckdb/storage/table_storage_info.hpp>

#include "delta/file_history.h"
#include "engine/databricks/dialect.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/scan.h"
#include "engine/delta/types.h"
#include "engine/dialect/dialect.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::CatalogEntry;
using duckdb::CatalogType;
using EntryPtr = duckdb::optional_ptr<CatalogEntry>;
using Access = duckdb::CatalogTransaction;

class TableEntry final : public duckdb::TableCatalogEntry {
 public:
  TableEntry(duckdb::SchemaCatalogEntry& parent, duckdb::CreateTableInfo& info,
             delta::SnapshotPtr snapshot)
      : TableCatalogEntry(parent.catalog, parent, info),
        columns_(std::move(info.columns)),
        snapshot_(std::move(snapshot)) {}

  const duckdb::ColumnList& GetColumns() const override { return columns_; }

  duckdb::TableFunction GetScanFunction(ClientContext& context,
                                        duckdb::unique_ptr<duckdb::FunctionData>& data) override {
    ScanSpec scan = ScanSpec::Of(snapshot_);
    scan.entry = this;
    return BindScan(context, std::move(scan), data);
  }

  duckdb::unique_ptr<duckdb::BaseStatistics> GetStatistics(ClientContext& /*context*/,
                                                           duckdb::column_t /*column*/) override {
    return nullptr;
  }
  duckdb::TableStorageInfo GetStorageInfo(ClientContext& /*context*/) override { return {}; }

 private:
  duckdb::ColumnList columns_;
  delta::SnapshotPtr snapshot_;
};

class SchemaEntry final : public duckdb::SchemaCatalogEntry {
 public:
  using SchemaCatalogEntry::SchemaCatalogEntry;

  EntryPtr LookupEntry(Access access, const duckdb::EntryLookupInfo& lookup) override {
    const CatalogType wanted = lookup.GetCatalogType();
    if (wanted != CatalogType::TABLE_ENTRY && wanted != CatalogType::VIEW_ENTRY) return nullptr;
    ClientContext& context = access.GetContext();
    return Guard([&]() -> EntryPtr {
      const std::string& table = lookup.GetEntryName();
      if (IsPaths()) return NewTable(context, table, Open(context, table, lookup.GetAtClause()));
      const auto entry =
          Lakehouse::Of(context).Names().Find({TextOf(catalog.GetName()), TextOf(name), table});
      if (!entry) return nullptr;
      if (!entry->IsTable()) return NewView(context, *entry);
      return NewTable(context, entry->name.back(),
                      Open(context, entry->location, lookup.GetAtClause()));
    });
  }

  void Scan(ClientContext& context, CatalogType wanted,
            const std::function<void(CatalogEntry&)>& visit) override {
    if (wanted != CatalogType::TABLE_ENTRY && wanted != CatalogType::VIEW_ENTRY) return;
    const std::vector<catalog::Entry> entries = List(context);
    // One table that cannot be read must not hide the others. It is listed without columns.
    std::vector<std::shared_ptr<const delta::Definition>> tables;
    if (wanted == CatalogType::TABLE_ENTRY) {
      tables = Lakehouse::Of(context).Survey(entries, context.db->NumberOfThreads());
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      if (!entries[i].IsTable()) {
        visit(NewView(context, entries[i]));
      } else if (wanted == CatalogType::TABLE_ENTRY) {
        visit(NewTable(context, entries[i].name.back(), tables[i].get(), nullptr));
      }
    }
  }

  void Scan(CatalogType /*wanted*/, const std::function<void(CatalogEntry&)>& /*visit*/) override {}

  duckdb::SimilarCatalogEntry GetSimilarEntry(Access access,
                                              const duckdb::EntryLookupInfo& lookup) override {
    duckdb::SimilarCatalogEntry best;
    if (lookup.GetCatalogType() != CatalogType::TABLE_ENTRY) return best;
    for (const catalog::Entry& entry : List(access.GetContext())) {
      const double score =
          duckdb::StringUtil::SimilarityRating(entry.name.back(), lookup.GetEntryName());
      if (score > best.score) best = {Identifier(entry.name.back()), score};
    }
    return best;
  }

  EntryPtr CreateIndex(Access /*access*/, duckdb::CreateIndexInfo& /*info*/,
                       duckdb::TableCatalogEntry& /*table*/) override {
    RefuseForm("CREATE INDEX");
  }
  EntryPtr CreateFunction(Access /*access*/, duckdb::CreateFunctionInfo& /*info*/) override {
    RefuseForm("CREATE MACRO");
  }
  EntryPtr CreateTable(Access /*access*/, duckdb::BoundCreateTableInfo& /*info*/) override {
    RefuseForm("CREATE TABLE");
  }
  EntryPtr CreateView(Access /*access*/, duckdb::CreateViewInfo& /*info*/) override {
    RefuseForm("CREATE VIEW");
  }
  EntryPtr CreateSequence(Access /*access*/, duckdb::CreateSequenceInfo& /*info*/) override {
    RefuseForm("CREATE SEQUENCE");
  }
  EntryPtr CreateType(Access /*access*/, duckdb::CreateTypeInfo& /*info*/) override {
    RefuseForm("CREATE TYPE");
  }
  void DropEntry(ClientContext& /*context*/, duckdb::DropInfo& /*info*/) override {
    RefuseForm("DROP");
  }
  void Alter(Access /*access*/, duckdb::AlterInfo& /*info*/) override {
    RefuseForm("ALTER or COMMENT");
  }

 private:
  bool IsPaths() const { return catalog.GetName() == kPathCatalog; }

  std::vector<catalog::Entry> List(ClientContext& context) const {
    if (IsPaths()) return {};
    return Guard([&] {
      return Lakehouse::Of(context).Names().List({TextOf(catalog.GetName()), TextOf(name)});
    });
  }

  static delta::SnapshotPtr Open(ClientContext& context, const std::string& location,
                                 duckdb::optional_ptr<duckdb::BoundAtClause> at) {
    const std::shared_ptr<delta::Table> table = Lakehouse::Of(context).Open(location);
    delta::SnapshotPtr snapshot =
        at ? table->At(VersionAsOf(context, *table, at->Unit() == "timestamp", at->GetValue()))
           : ReadSet::Of(context).Latest(*table);
    // Up front, since the log alone would answer some queries.
    if (at) delta::CheckNotVacuumed(*table, *snapshot);
    if (snapshot->definition->schema.fields.empty()) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_READ_TABLE_WITHOUT_COLUMNS] '{}' has no columns yet. COPY INTO or ALTER "
                  "TABLE gives it some",
                  table->Root());
    }
    return snapshot;
  }

  CatalogEntry& NewTable(ClientContext& context, const std::string& table,
                         const delta::SnapshotPtr& snapshot) {
    return NewTable(context, table, snapshot->definition.get(), snapshot);
  }

  // DuckDB looks a table up before it scans it, so one that is only listed needs no snapshot.
  CatalogEntry& NewTable(ClientContext& context, const std::string& table,
                         const delta::Definition* definition, delta::SnapshotPtr snapshot) {
    duckdb::CreateTableInfo info(*this, Identifier(table));
    if (definition != nullptr) {
      for (const delta::Field& field : definition->schema.fields) {
        duckdb::ColumnDefinition column(Identifier(field.name), ToDuckDbType(field.type));
        if (const auto text = field.Text(delta::key::kComment)) column.SetComment(*text);
        if (!field.nullable) {
          info.constraints.push_back(make_uniq<duckdb::NotNullConstraint>(
              duckdb::LogicalIndex(info.columns.LogicalColumnCount())));
        }
        info.columns.AddColumn(std::move(column));
      }
      if (const auto& text = definition->metadata.description) info.comment = *text;
    }
    return CatalogTransaction::Keep(context, catalog,
                                    make_uniq<TableEntry>(*this, info, std::move(snapshot)));
  }

  CatalogEntry& NewView(ClientContext& context, const catalog::Entry& entry) {
    const auto statement = entry.dialect == kDatabricksName ? ReadDatabricksView(context, entry)
                                                            : ParseOne(context, entry.definition);
    auto& info = statement->Cast<duckdb::CreateStatement>().info->Cast<duckdb::CreateViewInfo>();
    info.SetQualifiedName(NameOf(entry.name));
    return CatalogTransaction::Keep(context, catalog,
                                    make_uniq<duckdb::ViewCatalogEntry>(catalog, *this, info));
  }
};

}  // namespace

CatalogEntry& CatalogTransaction::Keep(ClientContext& context, duckdb::Catalog& catalog,
                                       duckdb::unique_ptr<CatalogEntry> entry) {
  // DuckDB's listings are joined by this number, so it must be the same in each lookup.
  const bool is_schema = entry->type == CatalogType::SCHEMA_ENTRY;
  entry->oid = NameOf({TextOf(catalog.GetName()),
                       is_schema ? "" : TextOf(entry->ParentSchema().name), TextOf(entry->name)})
                   .Hash() >>
               1;
  auto& transaction = Get(context, catalog).Cast<CatalogTransaction>();
  const std::scoped_lock lock(transaction.mutex_);
  return *transaction.entries_.emplace_back(std::move(entry));
}

duckdb::SchemaCatalogEntry& NewSchemaEntry(ClientContext& context, duckdb::Catalog& catalog,
                                           const std::string& name, const std::string& comment) {
  duckdb::CreateSchemaInfo info;
  info.SetQualification(catalog.GetName(), Identifier(name));
  if (!comment.empty()) info.comment = comment;
  return CatalogTransaction::Keep(context, catalog, make_uniq<SchemaEntry>(catalog, info))
      .Cast<duckdb::SchemaCatalogEntry>();
}

void RefuseForm(std::string_view what) {
  throw ToDuckDb(Error(ErrorKind::kUnsupported,
                       "This form of {} is not supported in the catalog or on a Delta table. It "
                       "works on temporary tables, and after USE memory",
                       what));
}

}  // namespace lakelet::engine
