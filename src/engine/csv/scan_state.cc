#include "engine/csv/scan_state.h"

#include <duckdb/planner/operator/logical_get.hpp>

#include <numeric>
#include <typeinfo>

#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

duckdb::idx_t UsefulThreads(const CsvScanData& data) {
  constexpr uint64_t kBytesWorthAThread = uint64_t{256} << 10;
  const CsvReadOptions& options = data.relation->Options();
  if (options.csv.threads == 1) return 1;
  uint64_t threads = 0;
  for (const size_t index : data.sources) {
    const csv::Source& source = data.relation->Table().Sources()[index];
    if (source.pipe) return duckdb::GlobalTableFunctionState::MAX_THREADS;
    threads += 1 + (source.version.size / options.csv.range_bytes.value_or(kBytesWorthAThread));
  }
  return std::max<uint64_t>(threads, 1);
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(duckdb::ClientContext& context,
                                                           duckdb::TableFunctionInitInput& input) {
  return duckdb::make_uniq<CsvScanState>(context, input.bind_data->Cast<CsvScanData>());
}

double PercentDone(duckdb::ClientContext& /*context*/, const duckdb::FunctionData* /*data*/,
                   const duckdb::GlobalTableFunctionState* state) {
  const std::optional<double> progress = state->Cast<CsvScanState>().scan.Progress();
  return progress ? *progress * 100 : -1;
}

duckdb::InsertionOrderPreservingMap<std::string> Describe(
    duckdb::TableFunctionToStringInput& input) {
  const auto& data = input.bind_data->Cast<CsvScanData>();
  duckdb::InsertionOrderPreservingMap<std::string> lines;
  lines["Function"] = input.table_function.GetName().GetIdentifierName();
  lines["Files"] =
      fmt::format("{} of {}", data.sources.size(), data.relation->Table().Sources().size());
  return lines;
}

}  // namespace

CsvScanData* CsvScanData::Of(duckdb::LogicalOperator& op) {
  if (op.type != duckdb::LogicalOperatorType::LOGICAL_GET) return nullptr;
  duckdb::FunctionData* data = op.Cast<duckdb::LogicalGet>().bind_data.get();
  return data != nullptr && typeid(*data) == typeid(CsvScanData) ? &data->Cast<CsvScanData>()
                                                                 : nullptr;
}

CsvScanData::CsvScanData(std::shared_ptr<const CsvRelation> bound)
    : relation(std::move(bound)), sources(relation->Table().Sources().size()) {
  std::iota(sources.begin(), sources.end(), 0);
}

duckdb::unique_ptr<duckdb::FunctionData> CsvScanData::Copy() const {
  return duckdb::make_uniq<CsvScanData>(*this);
}

bool CsvScanData::Equals(const duckdb::FunctionData& other) const {
  const auto& scan = other.Cast<CsvScanData>();
  return relation == scan.relation && sources == scan.sources;
}

std::optional<size_t> CsvScanData::ColumnOf(duckdb::column_t id) const {
  if (id == duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILENAME) return relation->HiddenFilename();
  return id < relation->Columns().size() ? std::optional<size_t>(id) : std::nullopt;
}

CsvScanState::CsvScanState(duckdb::ClientContext& context, const CsvScanData& data)
    : scan(data.relation->Table(), data.sources,
           [&session = SessionState::Of(context)](const std::string& notice) {
             session.Notify(notice);
           }),
      max_threads(UsefulThreads(data)) {}

duckdb::TableFunction NewCsvScanFunction(const char* name, duckdb::table_function_t next,
                                         duckdb::table_function_init_local_t start_thread) {
  duckdb::TableFunction function(name, {duckdb::LogicalType::ANY}, next, nullptr, kGuarded<Start>,
                                 start_thread);
  function.table_scan_progress = PercentDone;
  function.to_string = Describe;
  function.verify_serialization = false;
  return function;
}

}  // namespace lakelet::engine
