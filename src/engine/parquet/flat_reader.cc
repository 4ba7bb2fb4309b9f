#include "engine/parquet/flat_reader.h"

#include <algorithm>
#include <atomic>
#include <duckdb/common/multi_file/table_function_multi_file.hpp>
#include <duckdb/execution/adaptive_filter.hpp>
#include <duckdb/parallel/async_result.hpp>
#include <duckdb/storage/table/column_segment.hpp>
#include <map>
#include <mutex>

#include "engine/files/checked_reads.h"
#include "engine/internal/errors.h"
#include "engine/parquet/bounds.h"
#include "engine/parquet/column_scan.h"
#include "engine/parquet/stored_types.h"

namespace lakelet::engine {
namespace {

using duckdb::ClientContext;
using duckdb::DataChunk;
using duckdb::GlobalTableFunctionState;
using duckdb::idx_t;
using duckdb::LocalTableFunctionState;
using duckdb::LogicalType;
using duckdb::MultiFileReader;
using Chunks = std::vector<parquet::ColumnChunk>;

// A thread holds the wanted chunks of a row group, outside the memory limit.
constexpr int64_t kLargestGroupBytes = int64_t{64} << 20;

// One thread's way through the row groups of a file.
class GroupScan {
 public:
  // For each of the reader's outputs, `stored` has the leaf column, or nothing for row numbers.
  GroupScan(ClientContext& context, const CheckedFile& file, const duckdb::BaseFileReader& reader,
            std::span<const std::optional<size_t>> stored)
      : context_(context), file_(file), reader_(reader) {
    outputs_.resize(stored.size());
    if (reader.filters) {
      for (const auto& entry : *reader.filters) {
        filtered_.push_back(entry.GetIndex());
        outputs_[entry.GetIndex()].filter = &entry.Filter();
      }
      if (filtered_.size() > 1) order_.emplace(*reader.filters);
    }
    for (size_t i = 0; i < stored.size(); ++i) {
      Output& output = outputs_[i];
      output.type = reader.columns[reader.column_indexes[i].GetPrimaryIndex()].type;
      if (output.filter)
        output.state = duckdb::TableFilterState::Initialize(context, *output.filter);
      if (!stored[i]) continue;
      output.column = *stored[i];
      output.scan = std::make_unique<ColumnScan>(*file.footer, output.column, output.type,
                                                 std::move(output.state));
    }
  }

  void Begin(const Chunks& chunks, int64_t first_row, int64_t rows) {
    next_row_ = first_row;
    end_row_ = first_row + rows;
    const parquet::ColumnChunk row_numbers{.values = rows,
                                           .nulls = 0,
                                           .min = parquet::Bound{parquet::Int128{first_row}},
                                           .max = parquet::Bound{parquet::Int128{end_row_ - 1}}};
    const bool has_none =
        rows == 0 || std::ranges::any_of(outputs_, [&](const Output& output) {
          return output.filter && RulesOut(context_, *output.filter, output.type,
                                           output.scan ? chunks[output.column] : row_numbers);
        });
    if (has_none) {
      next_row_ = end_row_;
    } else {
      ReadChunks(chunks);
    }
  }

  // False at the end of the row group. `out` may be left empty before that.
  bool Next(DataChunk& out) {
    size_t rows = std::min<size_t>(end_row_ - next_row_, STANDARD_VECTOR_SIZE);
    if (rows == 0) return false;
    for (const Output& output : outputs_) {
      if (output.scan) rows = std::min(rows, output.scan->RowsInPage());
    }
    Selection selection{.count = rows};
    if (reader_.deletion_filter) {
      selection.count = reader_.deletion_filter->Filter(next_row_, rows, selection.rows);
    }
    const auto started = order_ ? order_->BeginFilter() : duckdb::AdaptiveFilterState();
    for (size_t i = 0; i < filtered_.size() && selection.count > 0; ++i) {
      const size_t place = filtered_[order_ ? order_->GetPermutation()[i] : i];
      if (outputs_[place].scan) {
        outputs_[place].scan->Filter(rows, out.data[place], selection);
      } else {
        NumberRows({.count = rows}, out.data[place]);
        duckdb::ColumnSegment::FilterSelection(selection.rows, out.data[place],
                                               *outputs_[place].state, rows, selection.count);
      }
    }
    if (order_) order_->EndFilter(started);

    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (outputs_[i].scan) {
        outputs_[i].scan->Finish(rows, out.data[i], selection);
      } else {
        NumberRows(selection, out.data[i]);
      }
    }
    if (selection.count == 0) out.Reset();
    out.SetChildCardinality(selection.count);
    next_row_ += static_cast<int64_t>(rows);
    return true;
  }

 private:
  struct Output {
    LogicalType type;
    duckdb::optional_ptr<const duckdb::TableFilter> filter;
    duckdb::unique_ptr<duckdb::TableFilterState> state;  // unless the scan has taken it
    size_t column = 0;
    std::unique_ptr<ColumnScan> scan;
  };

  void ReadChunks(const Chunks& chunks) {
    std::vector<CheckedFile::Piece> pieces;
    for (Output& output : outputs_) {
      if (!output.scan) continue;
      const parquet::ColumnChunk& chunk = chunks[output.column];
      pieces.push_back({parquet::FirstPageOf(chunk), output.scan->Begin(chunk)});
    }
    file_.Read(pieces);
  }

  void NumberRows(const Selection& selection, duckdb::Vector& out) const {
    auto* numbers = duckdb::FlatVector::GetDataMutable<int64_t>(out);
    for (idx_t i = 0; i < selection.count; ++i) {
      numbers[i] = next_row_ + static_cast<int64_t>(selection.rows.get_index(i));
    }
    duckdb::FlatVector::SetSize(out, selection.count);
  }

  ClientContext& context_;
  const CheckedFile& file_;
  const duckdb::BaseFileReader& reader_;
  std::vector<Output> outputs_;
  std::vector<size_t> filtered_;  // places in `outputs_`
  std::optional<duckdb::AdaptiveFilter> order_;
  int64_t next_row_ = 0;
  int64_t end_row_ = 0;
};

// DuckDB takes each reader of a Parquet scan for one of this base class, which here wraps nothing.
class FlatReader final : public duckdb::TableFunctionFileReader {
 public:
  FlatReader(const duckdb::OpenFileInfo& named, std::shared_ptr<const CheckedFile> opened)
      : TableFunctionFileReader({}, named, {}, {.reader_type = "Parquet"}),
        opened_(std::move(opened)),
        footer_(*opened_->footer) {
    for (const parquet::Field& field : footer_.schema->fields) {
      columns.emplace_back(field.name, ReadType(footer_, field).value_or(LogicalType::INVALID));
      if (field.id) columns.back().identifier = duckdb::Value::INTEGER(*field.id);
    }
    for (const parquet::RowGroup& group : footer_.row_groups) {
      chunks_.push_back(footer_.Chunks(group));
    }
  }

  // `fields` are places in `columns`.
  bool CanRead(std::span<const size_t> fields) const {
    for (size_t group = 0; group < chunks_.size(); ++group) {
      int64_t bytes = 0;
      for (const size_t field : fields) {
        const parquet::ColumnChunk& chunk = chunks_[group][footer_.schema->fields[field].column];
        if (!parquet::ChunkDecoder::CanDecode(footer_, footer_.row_groups[group], chunk)) {
          return false;
        }
        bytes += chunk.compressed_bytes;
        if (bytes > kLargestGroupBytes) return false;
      }
    }
    return true;
  }

  void AddVirtualColumn(duckdb::column_t /*row_number*/) override {}
  void PrepareReadAhead(ClientContext& /*context*/, GlobalTableFunctionState& /*scan*/) override {}

  void PrepareReader(ClientContext& /*context*/, GlobalTableFunctionState& /*scan*/) override {
    const std::vector<parquet::Field>& fields = footer_.schema->fields;
    for (const duckdb::ColumnIndex& index : column_indexes) {
      const idx_t field = index.GetPrimaryIndex();
      stored_.push_back(field < fields.size() ? std::optional(fields[field].column) : std::nullopt);
    }
  }

  bool TryInitializeScan(ClientContext& /*context*/, GlobalTableFunctionState& /*scan*/,
                         LocalTableFunctionState& thread) override {
    if (next_group_ == chunks_.size()) return false;
    Job& job = JobOf(thread);
    job.group = next_group_++;
    job.first_row = claimed_rows_.fetch_add(footer_.row_groups[job.group].rows);
    job.has_begun = false;
    return true;
  }

  duckdb::AsyncResult Scan(ClientContext& context, GlobalTableFunctionState& /*scan*/,
                           LocalTableFunctionState& thread, DataChunk& out) override {
    Job& job = JobOf(thread);
    return Guard([&] {
      if (!job.scan) job.scan.emplace(context, *opened_, *this, stored_);
      if (!std::exchange(job.has_begun, true)) {
        job.scan->Begin(chunks_[job.group], job.first_row, footer_.row_groups[job.group].rows);
      }
      return job.scan->Next(out) ? duckdb::SourceResultType::HAVE_MORE_OUTPUT
                                 : duckdb::SourceResultType::FINISHED;
    });
  }

  double GetProgressInFile(ClientContext& /*context*/) override {
    return 100.0 * static_cast<double>(claimed_rows_) / static_cast<double>(footer_.rows + 1);
  }

 private:
  struct Job {
    size_t group = 0;
    int64_t first_row = 0;
    bool has_begun = false;
    std::optional<GroupScan> scan;
  };

  // The state that DuckDB keeps for a thread has no room for ours.
  Job& JobOf(const LocalTableFunctionState& thread) {
    const std::scoped_lock lock(mutex_);
    return jobs_[&thread];
  }

  const std::shared_ptr<const CheckedFile> opened_;
  const parquet::Footer& footer_;
  std::vector<Chunks> chunks_;  // of each row group
  std::vector<std::optional<size_t>> stored_;
  size_t next_group_ = 0;
  std::atomic<int64_t> claimed_rows_ = 0;
  std::mutex mutex_;
  std::map<const LocalTableFunctionState*, Job> jobs_;
};

// Writers from before 2018, which state no order, are known to misstate where their chunks are.
bool IsRegular(const parquet::Footer& footer) {
  duckdb::case_insensitive_set_t names;
  for (const parquet::Field& field : footer.schema->fields) {
    if (field.name.empty() || !names.insert(field.name).second) return false;
  }
  return footer.Notes().empty() && !footer.orders.empty() &&
         footer.orders.front() != parquet::BoundsOrder::kUnstated;
}

bool IsKnownVirtualColumn(duckdb::column_t id) {
  return id == MultiFileReader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER ||
         id == MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX ||
         id == MultiFileReader::COLUMN_IDENTIFIER_FILENAME || id == duckdb::COLUMN_IDENTIFIER_EMPTY;
}

}  // namespace

duckdb::unique_ptr<GlobalTableFunctionState> FlatFirstReader::StartScan(
    ClientContext& context, duckdb::TableFunctionInitInput& input) {
  using Function = duckdb::MultiFileFunction<duckdb::TableFunctionMultiFileWrapper>;
  auto state = Function::MultiFileInitGlobal(context, input);
  const auto& scan = input.bind_data->Cast<duckdb::MultiFileBindData>();
  const auto is_flat = [&](const duckdb::ColumnIndex& index) {
    return index.IsVirtualColumn() || !scan.types[index.GetPrimaryIndex()].IsNested();
  };
  if (scan.file_list->GetExpandResult() == duckdb::FileExpandResult::MULTIPLE_FILES &&
      std::ranges::all_of(input.column_indexes, is_flat)) {
    state->Cast<duckdb::MultiFileGlobalState>().read_ahead.reset();
  }
  return state;
}

duckdb::shared_ptr<duckdb::BaseFileReader> FlatFirstReader::OpenFlat(
    ClientContext& context, const duckdb::OpenFileInfo& file) {
  // DuckDB's file system expands these, and refuses what the session may not read.
  if (file.path.starts_with('~') || file.path.starts_with("file:") ||
      !context.db->config.CanAccessFile(file.path, duckdb::FileType::FILE_TYPE_REGULAR) ||
      duckdb::FileSystem::GetFileSystem(context).SubSystemIsDisabled("LocalFileSystem")) {
    return nullptr;
  }
  return Guard([&]() -> duckdb::shared_ptr<duckdb::BaseFileReader> {
    std::shared_ptr<const CheckedFile> opened = OpenCheckedParquet(context, file.path);
    if (!opened || !opened->footer || !IsRegular(*opened->footer)) return nullptr;
    return duckdb::make_shared_ptr<FlatReader>(file, std::move(opened));
  });
}

void FlatFirstReader::SettleReader(ClientContext& context, duckdb::MultiFileReaderData& file,
                                   const duckdb::MultiFileBindData& scan,
                                   duckdb::MultiFileGlobalState& state,
                                   const StoredColumnOf& find_stored) {
  auto* const flat = dynamic_cast<FlatReader*>(file.reader.get());
  if (flat == nullptr) return;
  std::vector<size_t> fields;
  const auto is_readable = [&](const duckdb::ColumnIndex& index) {
    const idx_t column = index.GetPrimaryIndex();
    if (index.IsVirtualColumn()) return IsKnownVirtualColumn(column);
    const duckdb::MultiFileColumnDefinition* stored = find_stored(column, *flat);
    if (stored == nullptr) return true;
    fields.push_back(stored - flat->columns.data());
    return stored->type == scan.types[column];
  };
  // Reading ahead has a state for every row group, and each would keep its buffers.
  if (!state.read_ahead && std::ranges::all_of(state.column_indexes, is_readable) &&
      flat->CanRead(fields)) {
    return;
  }
  const idx_t position = flat->file_list_idx.GetIndex();
  file.reader =
      scan.interface->CreateReader(context, *state.global_state, flat->file, position, scan);
  file.reader->file_list_idx = position;
}

}  // namespace lakelet::engine
