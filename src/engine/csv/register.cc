#include "engine/csv/register.h"

#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>

#include "engine/csv/aggregation_rule.h"
#include "engine/csv/guess_rule.h"
#include "engine/csv/read_csv.h"
#include "engine/csv/sniff_csv.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;

void BeforeOptimizing(duckdb::OptimizerExtensionInput& input, Plan& plan) {
  CheckGuessesUsedInBinding(input.context, *plan);
}

void AfterOptimizing(duckdb::OptimizerExtensionInput& input, Plan& plan) {
  CheckGuessesUsedInOptimizing(input.context, *plan);
  AggregateInsideCsvScans(input.optimizer, plan);
}

}  // namespace

void RegisterCsv(duckdb::DatabaseInstance& database) {
  duckdb::Catalog& catalog = duckdb::Catalog::GetSystemCatalog(database);
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  for (const duckdb::TableFunction& function :
       {ReadCsvFunction("read_csv"), ReadCsvFunction("read_csv_auto"),
        ReadCsvFunction("read_single_csv_file"), SniffCsvFunction()}) {
    duckdb::CreateTableFunctionInfo info(function);
    info.on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    catalog.CreateTableFunction(transaction, info);
  }
  auto copy = catalog.GetSchema(transaction, duckdb::Identifier::DefaultSchema())
                  .GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY, "csv");
  ReadCsvForCopy(copy->Cast<duckdb::CopyFunctionCatalogEntry>().function);

  duckdb::OptimizerExtension::Register(database.config,
                                       {.optimize_function = kGuarded<AfterOptimizing>,
                                        .pre_optimize_function = kGuarded<BeforeOptimizing>});
}

}  // namespace lakelet::engine
