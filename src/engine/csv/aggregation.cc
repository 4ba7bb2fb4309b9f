#include "engine/csv/aggregation.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "engine/csv/group_keys.h"
#include "engine/csv/measure_totals.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using Statistic = CsvAggregation::Statistic;

// How much memory a thread's groups may take before they are handed to DuckDB, which can spill.
size_t MemoryBudget(duckdb::ClientContext& context, const CsvAggregation& aggregation) {
  const size_t most = aggregation.has_computed_keys ? size_t{16} << 20 : size_t{1} << 30;
  const size_t threads = duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads();
  return std::min<size_t>(
      most, duckdb::BufferManager::GetBufferManager(context).GetMaxMemory() / (8 * threads));
}

// How many rows a thread reads before it judges whether keys repeat: a quarter of its share.
uint64_t TrialRows(duckdb::ClientContext& context, const CsvScanData& data) {
  const size_t threads = duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads();
  return std::clamp<uint64_t>(data.relation->Table().EstimatedRows() / (4 * threads), 1 << 16,
                              1 << 22);
}

class Aggregator : public duckdb::LocalTableFunctionState {
 public:
  Aggregator(duckdb::ClientContext& context, const CsvAggregationData& data, csv::Scan& scan)
      : plan_(*data.aggregation),
        budget_(MemoryBudget(context, plan_)),
        trial_rows_(TrialRows(context, data)),
        cursor_(scan, [&context] { CheckCancelled(context); }),
        keys_(context, *data.relation, plan_.keys),
        counts_rows_(std::ranges::count(plan_.partials, Statistic::kRows,
                                        &CsvAggregation::Partial::statistic) > 0) {
    duckdb::vector<duckdb::LogicalType> types;
    for (const size_t column : plan_.inputs) {
      input_readers_.emplace_back(context, *data.relation, column);
      types.push_back(data.relation->Columns()[column].type);
    }
    if (!types.empty()) inputs_.Initialize(context, types);
    for (const auto& filter : plan_.filters) filters_.emplace_back(context, *filter);
    for (const auto& measure : plan_.measures)
      totals_.emplace_back(context, *data.relation, measure);
  }

  // Does some work, and may give rows. Returns false when there is none left.
  bool Step(duckdb::DataChunk& out) {
    constexpr int kBatchesAtOnce = 32;
    for (int batch = 0; batch < kBatchesAtOnce && next_to_emit_ == 0; ++batch) {
      if (!has_batch_ && !ended_) has_batch_ = cursor_.Next();
      ended_ = !has_batch_;
      if (ended_ && keys_.End() == 1) return false;
      if (ended_ || !keys_.CanTake(cursor_)) {
        next_to_emit_ = 1;
        break;
      }
      has_batch_ = false;
      AddBatch();
      if (IsFull()) next_to_emit_ = 1;
    }
    if (next_to_emit_ != 0) Emit(out);
    return true;
  }

 private:
  void AddBatch() {
    const CsvSelection selection{cursor_, Filter()};
    const size_t count = selection.Count();
    if (count == 0) return;
    std::array<uint32_t, csv::kBatchRows> groups;
    if (gave_up_grouping_) {
      keys_.AssignSingly(selection, groups.data());
    } else {
      keys_.Assign(selection, groups.data());
    }
    rows_added_ += count;
    for (CsvMeasureTotals& totals : totals_)
      totals.Add(selection, inputs_, groups.data(), keys_.End());
    if (!counts_rows_) return;
    rows_.resize(keys_.End());
    if (keys_.End() == 2) {
      rows_[1] += static_cast<int64_t>(count);
    } else {
      for (size_t row = 0; row < count; ++row) ++rows_[groups[row]];
    }
  }

  // Reads the inputs, and leaves in them the rows that pass. Returns those, or null for all.
  const csv::RowList* Filter() {
    inputs_.Reset();
    for (size_t i = 0; i < input_readers_.size(); ++i)
      input_readers_[i].Read(cursor_, inputs_.data[i]);
    inputs_.SetChildCardinality(cursor_.Count());
    const csv::RowList* rows = nullptr;
    for (duckdb::ExpressionExecutor& filter : filters_) {
      duckdb::SelectionVector passed(csv::kBatchRows);
      const size_t count = filter.SelectExpression(inputs_, passed);
      if (count == inputs_.size()) continue;
      if (rows == nullptr) {
        passed_.assign(passed.data(), passed.data() + count);
      } else {
        csv::RowList both(count);
        for (size_t i = 0; i < count; ++i) both[i] = passed_[passed.get_index(i)];
        passed_ = std::move(both);
      }
      rows = &passed_;
      if (count == 0) break;
      inputs_.Slice(passed, count);
    }
    return rows;
  }

  bool IsFull() {
    if (gave_up_grouping_) return keys_.End() > 1;
    size_t bytes = keys_.Bytes() + (rows_.size() * sizeof(int64_t));
    for (const CsvMeasureTotals& totals : totals_) bytes += totals.Bytes();
    const bool hardly_repeats = rows_added_ > trial_rows_ && keys_.End() > rows_added_ / 20 * 19;
    if (bytes <= budget_ && !hardly_repeats) return false;
    gave_up_grouping_ = keys_.End() > rows_added_ / 2;
    return true;
  }

  void Emit(duckdb::DataChunk& out) {
    csv::RowList groups(std::min<size_t>(csv::kBatchRows, keys_.End() - next_to_emit_));
    std::iota(groups.begin(), groups.end(), next_to_emit_);
    keys_.Emit(groups, out);
    size_t column = plan_.keys.size();
    for (const CsvAggregation::Partial& partial : plan_.partials) {
      duckdb::Vector& vector = out.data[column++];
      if (partial.statistic == Statistic::kRows) {
        std::copy_n(&rows_[next_to_emit_], groups.size(),
                    duckdb::FlatVector::GetDataMutable<double>(vector));
      } else {
        totals_[partial.measure].Emit(partial.statistic, groups, vector);
      }
    }
    out.SetChildCardinality(groups.size());

    next_to_emit_ += groups.size();
    if (next_to_emit_ < keys_.End()) return;
    next_to_emit_ = 0;
    keys_.Clear();
    for (CsvMeasureTotals& totals : totals_) totals.Clear();
    rows_.clear();
    rows_added_ = 0;
  }

  const CsvAggregation& plan_;
  const size_t budget_;
  const uint64_t trial_rows_;
  csv::Cursor cursor_;
  bool has_batch_ = false;  // that is not yet added
  bool ended_ = false;

  std::deque<CsvColumnReader> input_readers_;
  duckdb::DataChunk inputs_;
  std::deque<duckdb::ExpressionExecutor> filters_;
  csv::RowList passed_;

  CsvGroupKeys keys_;
  std::deque<CsvMeasureTotals> totals_;
  const bool counts_rows_;
  LargeVector<int64_t> rows_;  // by group
  uint64_t rows_added_ = 0;
  bool gave_up_grouping_ = false;
  uint32_t next_to_emit_ = 0;  // 0 while rows are being added
};

duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
    duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
    duckdb::GlobalTableFunctionState* state) {
  return duckdb::make_uniq<Aggregator>(context.client, input.bind_data->Cast<CsvAggregationData>(),
                                       state->Cast<CsvScanState>().scan);
}

void Next(duckdb::ClientContext& /*context*/, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& out) {
  // Returning now and then without rows lets DuckDB report progress, and run other queries.
  const bool may_yield =
      input.results_execution_mode == duckdb::AsyncResultsExecutionMode::TASK_EXECUTOR;
  while (input.local_state->Cast<Aggregator>().Step(out) && out.size() == 0) {
    if (!may_yield) continue;
    input.async_result = duckdb::AsyncResultType::HAVE_MORE_OUTPUT;
    return;
  }
}

}  // namespace

duckdb::TableFunction CsvAggregationFunction() {
  duckdb::TableFunction function =
      NewCsvScanFunction("aggregate_csv", kGuarded<Next>, kGuarded<StartThread>);
  function.order_preservation_type = duckdb::OrderPreservationType::NO_ORDER;
  return function;
}

}  // namespace lakelet::engine
