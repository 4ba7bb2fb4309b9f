// ZORDER BY and CLUSTER BY: a sample lays out a delta::Grid, and DuckDB sorts the rows by its keys.

#include <cmath>
#include <deque>
#include <duckdb/common/sorting/sort.hpp>
#include <duckdb/common/vector/vector_iterator.hpp>
#include <duckdb/parallel/interrupt.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <numeric>
#include <random>

#include "base/parallel.h"
#include "base/pipeline.h"
#include "delta/grid.h"
#include "engine/delta/rewrite.h"

namespace lakelet::engine {
namespace {

using delta::Grid;
using duckdb::PhysicalType;

constexpr int64_t kSamplesPerGroup = 512;
constexpr int64_t kFewestSamples = 1 << 15;
constexpr int64_t kMostSamples = 1 << 20;
constexpr size_t kSampledTextBytes = 128;

// How the work divides, for the progress bar.
constexpr double kSamplingShare = 0.1;
constexpr double kSortingShare = 0.4;
constexpr double kWritingShare = 0.5;

template <class T>
Grid::Column Numbers(const duckdb::Vector& column) {
  std::vector<double> numbers(column.size(), -INFINITY);
  for (const auto& row : column.Values<T>()) {
    if (!row.IsValid()) continue;
    double& number = numbers[row.GetIndex()];
    if constexpr (std::is_same_v<T, duckdb::hugeint_t>) {
      number =
          static_cast<double>((delta::Int128{row.GetValue().upper} << 64) | row.GetValue().lower);
    } else {
      number = static_cast<double>(row.GetValue());
    }
    if (std::isnan(number)) number = INFINITY;
  }
  return numbers;
}

Grid::Column Texts(const duckdb::Vector& column) {
  std::vector<std::string_view> texts(column.size());
  for (const auto& row : column.Values<duckdb::string_t>()) {
    if (row.IsValid()) texts[row.GetIndex()] = {row.GetValue().GetData(), row.GetValue().GetSize()};
  }
  return texts;
}

// Only the order of values matters, and only roughly. Null comes first. Texts point into `column`.
Grid::Column GridColumn(const duckdb::Vector& column) {
  switch (column.GetType().InternalType()) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return Numbers<int8_t>(column);
    case PhysicalType::INT16:
      return Numbers<int16_t>(column);
    case PhysicalType::INT32:
      return Numbers<int32_t>(column);
    case PhysicalType::INT64:
      return Numbers<int64_t>(column);
    case PhysicalType::INT128:
      return Numbers<duckdb::hugeint_t>(column);
    case PhysicalType::FLOAT:
      return Numbers<float>(column);
    case PhysicalType::DOUBLE:
      return Numbers<double>(column);
    default:
      return Texts(column);
  }
}

// The last `count` columns of some rows.
std::vector<Grid::Column> GridColumns(const DataChunk& rows, size_t count) {
  std::vector<Grid::Column> columns;
  for (size_t i = rows.ColumnCount() - count; i < rows.ColumnCount(); ++i) {
    columns.push_back(GridColumn(rows.data[i]));
  }
  return columns;
}

class Sample {
 public:
  explicit Sample(const duckdb::vector<LogicalType>& types) {
    for (const LogicalType& type : types) {
      columns_.emplace_back();
      if (type.InternalType() == PhysicalType::VARCHAR) columns_.back().emplace<1>();
    }
  }

  // Callable from any thread.
  void Add(const std::vector<Grid::Column>& rows) {
    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (const auto* numbers = std::get_if<0>(&rows[i])) {
        std::ranges::copy(*numbers, std::back_inserter(std::get<0>(columns_[i])));
        continue;
      }
      for (const std::string_view text : std::get<1>(rows[i])) {
        std::get<1>(columns_[i])
            .emplace_back(texts_.emplace_back(text.substr(0, kSampledTextBytes)));
      }
    }
  }

  const std::vector<Grid::Column>& Rows() const { return columns_; }

 private:
  std::mutex mutex_;
  std::vector<Grid::Column> columns_;
  std::deque<std::string> texts_;
};

Grid LayOut(const RewriteJob& job, const std::vector<Slice>& slices, size_t threads) {
  int64_t rows = 0;
  int64_t bytes = 0;
  for (const Slice& slice : slices) {
    rows += slice.rows;
    bytes += slice.bytes;
  }
  const int64_t files = (std::max<int64_t>(bytes - 1, 0) / job.plan.target_bytes) + 1;
  const int64_t groups = (rows / files / kRewriteGroupRows) + 1;
  const int64_t wanted =
      std::clamp(files * groups * kSamplesPerGroup, kFewestSamples, kMostSamples);
  const auto gap = static_cast<idx_t>(std::max<int64_t>(rows / wanted, 1));

  Projection columns(job.context, *job.transaction.ReadSnapshot());
  for (const delta::ColumnPath& column : job.plan.order_by) columns.Add(column);
  Sample sample(columns.Types());
  ParallelFor(slices.size(), threads, [&](size_t index, size_t /*worker*/) {
    // Uneven steps do not fall in with a cycle in the data. The seed makes a run repeatable.
    std::mt19937_64 random(index);
    idx_t next = random() % gap;
    FileRows reader(columns, slices[index].files);
    while (DataChunk* const chunk = reader.Next()) {
      job.advance(kSamplingShare * static_cast<double>(chunk->size()));
      duckdb::SelectionVector chosen(chunk->size());
      idx_t count = 0;
      for (; next < chunk->size(); next += 1 + (random() % ((2 * gap) - 1))) {
        chosen.set_index(count++, next);
      }
      next -= chunk->size();
      if (count == 0) continue;
      chunk->Slice(chosen, count);
      sample.Add(GridColumns(*chunk, chunk->ColumnCount()));
    }
  });
  return {sample.Rows(), static_cast<size_t>(files), static_cast<size_t>(groups)};
}

// Takes rows from any number of threads, spills as it must, and gives them back in order.
class SortedRows {
 public:
  // `columns` has those that are stored, and then those to order by.
  SortedRows(const RewriteJob& job, const Grid& grid, const Projection& columns)
      : job_(job),
        grid_(grid),
        columns_(columns),
        stored_(columns.Types().size() - job.plan.order_by.size()),
        thread_(job.context),
        execution_(job.context, thread_, nullptr) {
    duckdb::vector<LogicalType> types = columns.Types();
    types.push_back(LogicalType::UINTEGER);
    duckdb::vector<duckdb::BoundOrderByNode> orders;
    const auto order_by = [&](size_t column) {
      orders.emplace_back(duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_FIRST,
                          make_uniq<duckdb::BoundReferenceExpression>(types[column], column));
    };
    order_by(types.size() - 1);
    if (job.plan.order_by.size() == 1) order_by(stored_);  // one column has an exact order

    duckdb::vector<idx_t> kept(stored_);
    std::iota(kept.begin(), kept.end(), 0);
    kept.push_back(types.size() - 1);
    sort_.emplace(job.context, orders, types, kept);
    sink_ = sort_->GetGlobalSinkState(job.context);
    types.erase(types.begin() + static_cast<ptrdiff_t>(stored_), types.end() - 1);
    chunk_.Initialize(job.context, types);
  }

  void Take(const std::vector<Slice>& slices, size_t threads) {
    std::atomic<size_t> next = 0;
    ParallelFor(std::min(threads, slices.size()), threads, [&](size_t /*i*/, size_t /*worker*/) {
      duckdb::ThreadContext thread(job_.context);
      duckdb::ExecutionContext execution(job_.context, thread, nullptr);
      const auto local = sort_->GetLocalSinkState(execution);
      duckdb::OperatorSinkInput input{*sink_, *local, never_};
      for (size_t i = next++; i < slices.size(); i = next++) Sink(slices[i], execution, input);
      duckdb::OperatorSinkCombineInput combine{*sink_, *local, never_};
      sort_->Combine(execution, combine);
    });
    duckdb::OperatorSinkFinalizeInput finalize{*sink_, never_};
    // DuckDB merges a row group's worth of rows at once, however wide. This flag, which is all that
    // it reads of the context here, makes that one vector's worth.
    const duckdb::Connection merging(*job_.context.db);
    merging.context->config.verify_parallelism =
        probed_bytes_ * kRewriteGroupRows > probed_rows_ * 2 * job_.group_bytes;
    sort_->Finalize(*merging.context, finalize);
    source_ = sort_->GetGlobalSourceState(job_.context, *sink_);
    reader_ = sort_->GetLocalSourceState(execution_, *source_);
  }

  // The rows of the grid's next row group, or a part of them if they are too many. Null at the end.
  RowGroup NextGroup(uint32_t& file) {
    if (!Refill()) return nullptr;
    const uint32_t cell = grid_.GroupOf(Keys().front());
    file = grid_.FileOf(Keys().front());
    RowGroup group = job_.layout.Format().NewRowGroup();
    duckdb::ColumnDataAppendState state;
    group->InitializeAppend(state);
    do {
      const auto end = std::ranges::partition_point(
          Keys(), [&](uint32_t key) { return grid_.GroupOf(key) == cell; });
      const auto count = static_cast<idx_t>(end - Keys().begin());
      if (count == 0) break;
      DataChunk rows;
      for (size_t i = 0; i < stored_; ++i) rows.data.push_back(duckdb::Vector::Ref(chunk_.data[i]));
      rows.CheckCardinality(chunk_.size());
      if (count < chunk_.size()) rows.Slice(taken_, count);
      group->Append(state, rows);
      taken_ += count;
      job_.advance(kWritingShare * static_cast<double>(count));
    } while (group->Count() < 2 * kRewriteGroupRows && group->SizeInBytes() < job_.group_bytes &&
             Refill());
    return group;
  }

 private:
  void Sink(const Slice& slice, duckdb::ExecutionContext& execution,
            duckdb::OperatorSinkInput& input) {
    FileRows reader(columns_, slice.files);
    while (const DataChunk* const rows = reader.Next()) {
      job_.advance(kSortingShare * static_cast<double>(rows->size()));
      ProbeWidth(*rows);
      std::vector<uint32_t> keys(rows->size());
      grid_.Keys(GridColumns(*rows, job_.plan.order_by.size()), keys);
      DataChunk keyed;
      for (const duckdb::Vector& column : rows->data) {
        keyed.data.push_back(duckdb::Vector::Ref(column));
      }
      keyed.data.emplace_back(LogicalType::UINTEGER, duckdb::data_ptr_cast(keys.data()),
                              keys.size());
      keyed.CheckCardinality(rows->size());
      sort_->Sink(execution, keyed, input);
    }
  }

  // Counts the first of these rows, roughly, towards the mean width of a row.
  void ProbeWidth(const DataChunk& rows) {
    for (const duckdb::Vector& column : rows.data) {
      const bool fixed = duckdb::TypeIsConstantSize(column.GetType().InternalType());
      probed_bytes_ += sizeof(int64_t) + (fixed ? 0 : column.GetValue(0).ToString().size());
    }
    ++probed_rows_;
  }

  // Of the rows of the chunk that have not been taken.
  std::span<const uint32_t> Keys() const {
    return {duckdb::FlatVector::GetData<uint32_t>(chunk_.data.back()) + taken_,
            chunk_.size() - taken_};
  }

  // False if no rows are left.
  bool Refill() {
    while (taken_ == chunk_.size() && !finished_) {
      chunk_.Reset();
      taken_ = 0;
      duckdb::OperatorSourceInput input{*source_, *reader_, never_};
      finished_ = sort_->GetData(execution_, chunk_, input) == duckdb::SourceResultType::FINISHED;
      chunk_.data.back().Flatten();
    }
    return taken_ < chunk_.size();
  }

  const RewriteJob& job_;
  const Grid& grid_;
  const Projection& columns_;
  const size_t stored_;
  duckdb::ThreadContext thread_;
  duckdb::ExecutionContext execution_;
  duckdb::InterruptState never_;
  std::atomic<uint64_t> probed_rows_ = 0;
  std::atomic<uint64_t> probed_bytes_ = 0;
  std::optional<duckdb::Sort> sort_;
  duckdb::unique_ptr<duckdb::GlobalSinkState> sink_;
  duckdb::unique_ptr<duckdb::GlobalSourceState> source_;
  duckdb::unique_ptr<duckdb::LocalSourceState> reader_;
  DataChunk chunk_;  // the stored columns, and the key
  idx_t taken_ = 0;
  bool finished_ = false;
};

}  // namespace

void Reorder(const RewriteJob& job, const std::vector<Slice>& slices, size_t threads,
             NewFiles& files) {
  const Grid grid = LayOut(job, slices, threads);
  Projection columns = job.StoredColumns();
  for (const delta::ColumnPath& column : job.plan.order_by) columns.Add(column);
  SortedRows sorted(job, grid, columns);
  sorted.Take(slices, threads);

  struct Piece {
    uint32_t file = 0;
    RowGroup rows;
    EncodedRowGroup encoded;
  };
  std::vector<Piece> pieces(threads);
  std::optional<uint32_t> open_file;
  const auto read = [&](size_t worker) {
    pieces[worker].rows = sorted.NextGroup(pieces[worker].file);
    return pieces[worker].rows != nullptr;
  };
  const auto encode = [&](size_t worker) {
    pieces[worker].encoded = job.layout.Format().Encode(std::move(pieces[worker].rows));
  };
  const auto write = [&](size_t worker) {
    if (open_file && open_file != pieces[worker].file) files.EndFile();
    open_file = pieces[worker].file;
    // Rows that are equal in all the columns share a cell, however many they are.
    const uint64_t size = files.Append(pieces[worker].encoded);
    if (size / 2 >= static_cast<uint64_t>(job.plan.target_bytes)) files.EndFile();
  };
  ParallelPipeline(threads, {read, encode, write, /*pieces_alone=*/0});
}

}  // namespace lakelet::engine
