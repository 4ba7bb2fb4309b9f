#include "engine/csv/read_csv.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/parser/parsed_data/copy_info.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include "engine/csv/csv_session.h"
#include "engine/csv/row_reader.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::ClientContext;
using duckdb::Value;

duckdb::unique_ptr<duckdb::FunctionData> Bind(ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  // The files may have changed by the time that a prepared statement runs.
  if (input.binder) input.binder->SetAlwaysRequireRebind();
  auto relation = CsvSession::Of(context).Bind(context, input.inputs[0], input.named_parameters);
  for (size_t column = 0; column < relation->HiddenFilename(); ++column) {
    types.push_back(relation->Columns()[column].type);
    names.emplace_back(relation->Columns()[column].name);
  }
  return duckdb::make_uniq<CsvScanData>(std::move(relation));
}

duckdb::unique_ptr<duckdb::FunctionData> BindCopy(ClientContext& context,
                                                  duckdb::CopyFromFunctionBindInput& input,
                                                  duckdb::vector<duckdb::Identifier>& names,
                                                  duckdb::vector<duckdb::LogicalType>& types) {
  duckdb::named_argument_map_t arguments;
  for (const auto& [name, values] : input.info.options) {
    if (values.size() > 1) {
      arguments[name] = Value::LIST(duckdb::LogicalType::VARCHAR, values);
    } else {
      arguments[name] = values.empty() ? Value::BOOLEAN(true) : values[0];
    }
  }
  duckdb::child_list_t<Value> columns;
  for (size_t i = 0; i < names.size(); ++i) columns.emplace_back(names[i], Value::TYPE(types[i]));
  arguments["columns"] = Value::STRUCT(std::move(columns));
  arguments["hive_partitioning"] = Value::BOOLEAN(false);
  return duckdb::make_uniq<CsvScanData>(
      CsvSession::Of(context).Bind(context, Value(input.info.file_path), arguments));
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
    duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
    duckdb::GlobalTableFunctionState* state) {
  return duckdb::make_uniq<CsvRowReader>(context.client, input.bind_data->Cast<CsvScanData>(),
                                         state->Cast<CsvScanState>().scan, input.column_ids);
}

void Next(ClientContext& /*context*/, duckdb::TableFunctionInput& input, duckdb::DataChunk& out) {
  input.local_state->Cast<CsvRowReader>().Next(out);
}

duckdb::OperatorPartitionData Order(ClientContext& /*context*/,
                                    duckdb::TableFunctionGetPartitionInput& input) {
  return duckdb::OperatorPartitionData(input.local_state->Cast<CsvRowReader>().Order());
}

duckdb::unique_ptr<duckdb::NodeStatistics> EstimateRows(ClientContext& /*context*/,
                                                        const duckdb::FunctionData* data) {
  const auto& scan = data->Cast<CsvScanData>();
  const csv::Table& table = scan.relation->Table();
  return duckdb::make_uniq<duckdb::NodeStatistics>(table.EstimatedRows() * scan.sources.size() /
                                                   table.Sources().size());
}

duckdb::virtual_column_map_t VirtualColumns(ClientContext& /*context*/,
                                            duckdb::optional_ptr<duckdb::FunctionData> /*data*/) {
  duckdb::virtual_column_map_t columns;
  columns.emplace(duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILENAME,
                  duckdb::TableColumn("filename", duckdb::LogicalType::VARCHAR));
  columns.emplace(duckdb::COLUMN_IDENTIFIER_EMPTY,
                  duckdb::TableColumn("", duckdb::LogicalType::BOOLEAN));
  return columns;
}

// Leaves out the files whose paths alone fail a filter. The filters stay in the plan.
void SkipFiles(ClientContext& context, duckdb::LogicalGet& get, duckdb::FunctionData* bound,
               duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) {
  auto& data = bound->Cast<CsvScanData>();
  const auto fails = [&](const duckdb::Expression& filter, size_t source) {
    duckdb::unique_ptr<duckdb::Expression> copy = filter.Copy();
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundColumnRefExpression>(
        copy, [&](duckdb::BoundColumnRefExpression& reference, auto& expression) {
          if (reference.Binding().table_index != get.table_index) return;
          const auto column =
              data.ColumnOf(get.GetColumnIndex(reference.Binding()).GetPrimaryIndex());
          if (!column || data.relation->Columns()[*column].by_source.empty()) return;
          expression = duckdb::make_uniq<duckdb::BoundConstantExpression>(
              data.relation->Columns()[*column].by_source[source]);
        });
    Value verdict;
    return copy->IsFoldable() &&
           duckdb::ExpressionExecutor::TryEvaluateScalar(context, *copy, verdict) &&
           (verdict.IsNull() || !verdict.GetValue<bool>());
  };
  for (const auto& filter : filters) {
    std::erase_if(data.sources, [&](size_t source) { return fails(*filter, source); });
  }
}

}  // namespace

duckdb::TableFunction ReadCsvFunction(const char* name) {
  duckdb::TableFunction function = NewCsvScanFunction(name, kGuarded<Next>, kGuarded<StartThread>);
  function.GetSignature().AddKwargs("options", duckdb::LogicalType::ANY);
  function.bind = kGuarded<Bind>;
  function.get_partition_data = Order;
  function.cardinality = EstimateRows;
  function.get_virtual_columns = VirtualColumns;
  function.pushdown_complex_filter = SkipFiles;
  function.projection_pushdown = true;
  return function;
}

void ReadCsvForCopy(duckdb::CopyFunction& copy) {
  copy.copy_from_bind = kGuarded<BindCopy>;
  copy.copy_from_function = ReadCsvFunction("read_csv");
}

}  // namespace lakelet::engine
