#include "engine/csv/register.h"

#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "engine/csv/aggregation_rule.h"
#include "engine/csv/csv_rejects.h"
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

// Makes `FROM 'book.xlsx'` a call of `read_xlsx`, and `FROM 'list.txt'` one of `read_csv`.
duckdb::unique_ptr<duckdb::TableRef> ReadFileByName(
    duckdb::ClientContext& context, duckdb::ReplacementScanInput& input,
    duckdb::optional_ptr<duckdb::ReplacementScanData> /*data*/) {
  const std::string path = duckdb::ReplacementScan::GetFullPath(input);
  const bool is_text = duckdb::ReplacementScan::CanReplace(path, {"txt"});
  // The last three are refused, with the way out.
  if (!is_text &&
      !duckdb::ReplacementScan::CanReplace(path, {"xlsx", "xlsm", "xls", "xlsb", "ods"}))
    return nullptr;
  duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>> arguments;
  arguments.push_back(duckdb::ConstantExpression::String(path));
  auto call = duckdb::make_uniq<duckdb::TableFunctionRef>();
  call->function = duckdb::make_uniq<duckdb::FunctionExpression>(is_text ? "read_csv" : "read_xlsx",
                                                                 std::move(arguments));
  if (!duckdb::FileSystem::HasGlob(path)) {
    call->alias =
        duckdb::Identifier(duckdb::FileSystem::GetFileSystem(context).ExtractBaseName(path));
  }
  return call;
}

}  // namespace

void RegisterCsv(duckdb::DatabaseInstance& database) {
  duckdb::Catalog& catalog = duckdb::Catalog::GetSystemCatalog(database);
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  for (const duckdb::TableFunction& function :
       {ReadCsvFunction("read_csv"), ReadCsvFunction("read_csv_auto"),
        ReadCsvFunction("read_single_csv_file"), ReadCsvFunction("read_xlsx"), SniffCsvFunction(),
        CsvRejectsFunction()}) {
    duckdb::CreateTableFunctionInfo info(function);
    info.on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    catalog.CreateTableFunction(transaction, info);
  }
  auto copy = catalog.GetSchema(transaction, duckdb::Identifier::DefaultSchema())
                  .GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY, "csv");
  ReadCsvForCopy(copy->Cast<duckdb::CopyFunctionCatalogEntry>().function);
  database.config.replacement_scans.emplace_back(ReadFileByName);

  duckdb::OptimizerExtension::Register(database.config,
                                       {.optimize_function = kGuarded<AfterOptimizing>,
                                        .pre_optimize_function = kGuarded<BeforeOptimizing>});
}

}  // namespace lakelet::engine
