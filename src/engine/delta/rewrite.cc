#include "engine/delta/rewrite.h"

#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "base/parallel.h"
#include "base/pipeline.h"
#include "delta/paths.h"
#include "engine/delta/row_tracking.h"
#include "engine/delta/upkeep.h"
#include "engine/internal/own_progress.h"

namespace lakelet::engine {
namespace {

constexpr uint64_t kMemoryPerThread = uint64_t{100} << 20;
constexpr uint64_t kLargestGroupBytes = uint64_t{64} << 20;

// A rewrite of up to this many slices takes one thread, beside other such rewrites.
constexpr int64_t kFewSlices = 4;

// A file is closed when another row group would not fit, so that must be a small part of it.
int64_t SliceBytes(const RewriteJob& job) {
  return std::clamp<int64_t>(job.plan.target_bytes / 4, 1, static_cast<int64_t>(job.group_bytes));
}

std::vector<Slice> SlicesOf(const RewriteJob& job, const delta::Files& files) {
  std::vector<Slice> slices;
  for (const delta::FilePtr& file : files) {
    std::optional<int64_t> stored = delta::PhysicalRows(*file);
    if (!stored) {
      stored = RowsInFile(delta::ResolveUri(job.transaction.GetTable().Root(), file->path));
    }
    const int64_t rows = *stored - file->DeletedRows();
    const int64_t bytes = delta::LiveBytes(*file);
    if (slices.empty() || slices.back().rows + rows > kRewriteGroupRows ||
        slices.back().bytes + bytes > SliceBytes(job)) {
      slices.emplace_back();
    }
    slices.back().files.push_back(file);
    slices.back().rows += rows;
    slices.back().bytes += bytes;
  }
  return slices;
}

// Encodes the rows of a slice, a row group at a time.
class SliceReader {
 public:
  SliceReader(const RewriteJob& job, const Projection& columns, const Slice& slice)
      : job_(job), rows_(columns, slice.files) {
    if (slice.bytes <= SliceBytes(job)) return;
    group_rows_ = static_cast<int64_t>(delta::Int128{slice.rows} * SliceBytes(job) / slice.bytes);
  }

  // Returns false if it had no more rows.
  bool Fill(RowGroupEncoder& group) {
    while (DataChunk* const rows = rows_.Next()) {
      group.Append(*rows);
      job_.advance(static_cast<double>(rows->size()));
      if (group.Count() >= group_rows_ || group.IsFull()) break;
    }
    return group.Count() > 0;
  }

 private:
  const RewriteJob& job_;
  FileRows rows_;
  int64_t group_rows_ = INT64_MAX;
};

struct Rewrite {
  std::vector<Slice> slices;
  int64_t rows = 0;
  int64_t bytes = 0;
  std::vector<delta::DataFile> written;
};

void Carry(const RewriteJob& job, Rewrite& rewrite, size_t threads) {
  const delta::DataFile& first = *rewrite.slices.front().files.front();
  NewFiles files(job, first.partition_values);
  (job.plan.order_by.empty() ? Compact : Reorder)(job, rewrite.slices, threads, files);
  rewrite.written = files.Finish();
  job.plan.Tag(rewrite.written);
  int64_t rows = 0;
  for (const delta::DataFile& file : rewrite.written) rows += delta::PhysicalRows(file).value_or(0);
  if (rows == rewrite.rows) return;
  throw Error(ErrorKind::kInvalidData,
              "Nothing was changed, because '{}' and the files beside it hold {} rows where the "
              "log says {}. Run lakelet doctor",
              delta::ResolveUri(job.transaction.GetTable().Root(), first.path), rows, rewrite.rows);
}

}  // namespace

Projection RewriteJob::StoredColumns() const {
  const delta::Snapshot& table = *transaction.ReadSnapshot();
  Projection columns(context, table);
  for (const size_t column : layout.StoredColumns()) {
    columns.Add({table.definition->schema.fields[column].name});
  }
  columns.AddRowTracking();
  return columns;
}

uint64_t NewFiles::Append(const EncodedRowGroup& rows) {
  if (!file_) {
    const std::string path = job_.layout.NewPath(values_);
    actions_.push_back(
        {.path = delta::EncodeUri(path), .partition_values = values_, .data_change = false});
    file_.emplace(job_.layout.Format(), job_.transaction.NewFile(path));
  }
  file_->Append(rows);
  return file_->Size();
}

void NewFiles::EndFile() {
  if (file_) job_.layout.Seal(*file_, actions_.back());
  file_.reset();
}

std::vector<delta::DataFile> NewFiles::Finish() {
  EndFile();
  return std::move(actions_);
}

void Compact(const RewriteJob& job, const std::vector<Slice>& slices, size_t threads,
             NewFiles& files) {
  // Any thread takes a small slice whole. Threads take turns at a large one, a row group each, so
  // that memory does not grow with its size.
  struct Piece {
    RowGroupEncoder group;
    const Slice* slice = nullptr;
    std::vector<EncodedRowGroup> encoded;
  };
  const Projection columns = job.StoredColumns();
  std::vector<Piece> pieces;
  while (pieces.size() < threads) pieces.push_back({job.layout.Format().NewEncoder()});
  auto next = slices.begin();
  std::optional<SliceReader> large;
  uint64_t size = 0;

  const auto read = [&](size_t worker) {
    Piece& piece = pieces[worker];
    piece.slice = nullptr;
    while (!piece.slice && !(large && large->Fill(piece.group))) {
      large.reset();
      if (next == slices.end()) return false;
      if (next->bytes <= static_cast<int64_t>(job.group_bytes)) {
        piece.slice = &*next++;
      } else {
        large.emplace(job, columns, *next++);
      }
    }
    return true;
  };
  const auto encode = [&](size_t worker) {
    Piece& piece = pieces[worker];
    if (piece.slice == nullptr) return piece.encoded.push_back(piece.group.Finish());
    SliceReader reader(job, columns, *piece.slice);
    while (reader.Fill(piece.group)) piece.encoded.push_back(piece.group.Finish());
  };
  const auto write = [&](size_t worker) {
    for (const EncodedRowGroup& rows : std::exchange(pieces[worker].encoded, {})) {
      const uint64_t before = std::exchange(size, files.Append(rows));
      if (size + (size - before) <= static_cast<uint64_t>(job.plan.target_bytes)) continue;
      files.EndFile();
      size = 0;
    }
  };
  ParallelPipeline(threads, {read, encode, write, /*pieces_alone=*/0});
}

void StageRewrites(ClientContext& context, delta::Transaction& transaction,
                   const delta::OptimizePlan& plan) {
  const uint64_t memory = duckdb::BufferManager::GetBufferManager(context).GetMaxMemory();
  const size_t threads = std::clamp<size_t>(
      memory / kMemoryPerThread, 1, duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads());
  const OwnProgress progress(context);
  std::vector<Rewrite> rewrites;
  const auto work = [&] {
    const FileWriter layout(context, transaction, FileWriter::Kind::kData,
                            RowTrackingFields(transaction.GetDefinition()));
    double total = 1;
    std::atomic<double> done = 0;
    const RewriteJob job{.context = context,
                         .transaction = transaction,
                         .plan = plan,
                         .layout = layout,
                         .group_bytes = std::min(kLargestGroupBytes, memory / threads / 8),
                         .advance = [&](double rows) { progress.Report((done += rows) / total); }};
    for (const delta::Files& files : plan.rewrites) {
      Rewrite& rewrite = rewrites.emplace_back(Rewrite{.slices = SlicesOf(job, files)});
      for (const Slice& slice : rewrite.slices) {
        rewrite.rows += slice.rows;
        rewrite.bytes += slice.bytes;
      }
      total += static_cast<double>(rewrite.rows);
    }
    std::vector<Rewrite*> small;
    for (Rewrite& rewrite : rewrites) {
      if (rewrite.rows <= kFewSlices * kRewriteGroupRows &&
          rewrite.bytes <= static_cast<int64_t>(job.group_bytes)) {
        small.push_back(&rewrite);
      } else {
        Carry(job, rewrite, threads);
      }
    }
    ParallelFor(small.size(), threads, [&](size_t i, size_t /*worker*/) {
      Carry(job, *small[i], small.size() == 1 ? std::min(threads, small[i]->slices.size()) : 1);
    });
  };
  Translated([&] { context.RunFunctionInTransaction(work); });

  for (const delta::FilePtr& file : plan.Inputs()) transaction.Remove(*file, /*data_change=*/false);
  for (Rewrite& rewrite : rewrites) {
    for (delta::DataFile& file : rewrite.written) transaction.Add(std::move(file));
  }
}

}  // namespace lakelet::engine
