#include "engine/delta/file_rows.h"

#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>

#include "engine/delta/row_builder.h"
#include "engine/delta/row_tracking.h"
#include "engine/delta/types.h"

namespace lakelet::engine {
namespace {

ScanSpec ScanOf(const delta::Snapshot& table, delta::Files files) {
  ScanSpec scan{.root = table.root,
                .definition = table.definition,
                .files = std::make_shared<delta::Files>(std::move(files)),
                .row_numbers = true};
  AddRowTracking(scan);
  return scan;
}

}  // namespace

Projection::Projection(ClientContext& context, const delta::Snapshot& table)
    : context_(context), table_(table) {}

size_t Projection::Read(size_t position, NamedType column) {
  const auto place =
      static_cast<size_t>(std::ranges::find(positions_, position) - positions_.begin());
  if (place == positions_.size()) {
    positions_.push_back(position);
    read_.push_back(std::move(column));
  }
  return place;
}

void Projection::Compute(duckdb::unique_ptr<duckdb::Expression> value) {
  types_.push_back(value->GetReturnType());
  values_.push_back(std::move(value));
}

void Projection::Add(const delta::ColumnPath& column) {
  const delta::Type& schema = table_.definition->schema;
  const auto named = std::ranges::find(schema.fields, column.front(), &delta::Field::name);
  const LogicalType type = ToDuckDbType(named->type);
  const size_t place = Read(named - schema.fields.begin(), {named->name, type});
  if (column.size() == 1) {
    Compute(make_uniq<duckdb::BoundReferenceExpression>(type, place));
    return;
  }
  Expr value = ColumnRef({column.front()});
  for (size_t i = 1; i < column.size(); ++i) {
    value = Call("struct_extract", ListOf(std::move(value), Constant(Value(column[i]))));
  }
  Compute(BindOver(context_, read_, std::move(value),
                   ToDuckDbType(delta::FindField(schema, column)->type)));
}

void Projection::AddRowTracking() {
  const ScanSpec scan = ScanOf(table_, {});
  if (scan.extras.empty()) return;
  size_t position = table_.definition->schema.fields.size();
  for (const ScanSpec::Extra& extra : scan.extras) {
    Read(position++, {extra.field.name, LogicalType::BIGINT});
  }
  Read(position, {kRowColumn, LogicalType::BIGINT});
  for (Expr& value : RowTrackingValues(*table_.definition, "")) {
    Compute(BindOver(context_, read_, std::move(value), LogicalType::BIGINT));
  }
}

FileRows::FileRows(const Projection& projection, delta::Files files)
    : context_(projection.context_),
      thread_(context_),
      execution_(context_, thread_, nullptr),
      executor_(context_, projection.values_) {
  function_ = BindScan(context_, ScanOf(projection.table_, std::move(files)), bound_);
  duckdb::TableFunctionInitInput input(bound_.get(), projection.positions_, {}, nullptr);
  global_ = function_.init_global(context_, input);
  // Every thread is busy with files of its own, so reading ahead would only take memory.
  global_->Cast<duckdb::MultiFileGlobalState>().read_ahead.reset();
  local_ = function_.init_local(execution_, input, global_.get());

  duckdb::vector<LogicalType> types;
  for (const NamedType& column : projection.read_) types.push_back(column.type);
  read_.Initialize(context_, types);
  rows_.Initialize(context_, projection.types_);
}

DataChunk* FileRows::Next() {
  using Result = duckdb::AsyncResultType;
  while (!finished_) {
    read_.Reset();
    duckdb::TableFunctionInput input(bound_.get(), local_.get(), global_.get());
    input.async_result = Result::IMPLICIT;
    function_.function(context_, input, read_);
    const Result result = input.async_result.GetResultType();
    if (result == Result::BLOCKED) input.async_result.ExecuteTasksSynchronously();
    finished_ = result == Result::FINISHED || (result == Result::IMPLICIT && read_.size() == 0);
    if (read_.size() == 0) continue;
    rows_.Reset();
    executor_.Execute(read_, rows_);
    return &rows_;
  }
  return nullptr;
}

}  // namespace lakelet::engine
