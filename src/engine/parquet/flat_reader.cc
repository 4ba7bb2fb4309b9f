#include "engine/parquet/flat_reader.h"

#include <algorithm>
#include <atomic>
#include <duckdb/common/multi_file/table_function_multi_file.hpp>
#include <duckdb/parallel/async_result.hpp>
#include <map>
#include <mutex>

#include "engine/files/checked_reads.h"
#include "engine/internal/errors.h"
#include "engine/parquet/group_scan.h"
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

// DuckDB takes each reader of a Parquet scan for one of this base class, which here wraps nothing.
class FlatReader final : public duckdb::TableFunctionFileReader {
 public:
  FlatReader(const duckdb::OpenFileInfo& named, std::shared_ptr<const CheckedFile> opened)
      : TableFunctionFileReader({}, named, {}, {.reader_type = "Parquet"}),
        opened_(std::move(opened)),
        footer_(*opened_->footer),
        widths_(parquet::StoredWidths(footer_)) {
    for (const parquet::Field& field : footer_.schema->fields) {
      columns.emplace_back(
          field.name, ReadType(*footer_.schema, field, widths_).value_or(LogicalType::INVALID));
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
        const size_t column = footer_.schema->fields[field].column;
        const parquet::ColumnChunk& chunk = chunks_[group][column];
        if (!parquet::ChunkDecoder::CanDecode(footer_, footer_.row_groups[group], column, chunk)) {
          return false;
        }
        bytes += chunk.compressed_bytes;
        if (bytes > kLargestGroupBytes) return false;
      }
    }
    return true;
  }

  size_t RowGroups() const { return chunks_.size(); }

  void AddVirtualColumn(duckdb::column_t /*row_number*/) override {}
  void PrepareReadAhead(ClientContext& /*context*/, GlobalTableFunctionState& /*scan*/) override {}
  void PrepareReader(ClientContext& /*context*/, GlobalTableFunctionState& /*scan*/) override {}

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
      if (!job.scan) job.scan.emplace(context, *opened_, widths_, *this);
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
  const std::vector<size_t> widths_;
  std::vector<Chunks> chunks_;  // of each row group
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
  auto& files = state->Cast<duckdb::MultiFileGlobalState>();
  if (scan.file_list->GetExpandResult() == duckdb::FileExpandResult::MULTIPLE_FILES) {
    if (std::ranges::all_of(input.column_indexes, is_flat)) files.read_ahead.reset();
  } else if (!files.readers.empty()) {
    if (const auto* only = dynamic_cast<const FlatReader*>(files.readers[0]->reader.get())) {
      files.read_ahead.reset();
      files.max_threads = std::clamp<idx_t>(only->RowGroups(), 1, context.db->NumberOfThreads());
    }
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
                                   const StoredColumnOf& find_stored,
                                   duckdb::shared_ptr<duckdb::BaseFileReader> spare) {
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
  file.reader = spare ? std::move(spare)
                      : scan.interface->CreateReader(context, *state.global_state, flat->file,
                                                     position, scan);
  file.reader->file_list_idx = position;
}

}  // namespace lakelet::engine
