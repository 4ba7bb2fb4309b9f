#include "csv/scan.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"

namespace lakelet::csv {

Scan::Scan(const Table& table, std::vector<size_t> sources, Notify notify)
    : table_(table), sources_(std::move(sources)), notify_(std::move(notify)) {
  for (const size_t source : sources_) total_bytes_ += table.Sources()[source].version.size;
}

Scan::~Scan() {
  try {
    if (latest_) latest_->Report();
  } catch (const std::exception&) {
    // The file can no longer be read to number its lines, and the statement is over.
  }
}

std::shared_ptr<FileScan> Scan::NextFile(const FileScan* done) {
  const std::scoped_lock lock(mutex_);
  const bool all_started = started_ == sources_.size();
  const bool can_help = latest_ && latest_.get() != done && !latest_->HasEnded();
  if (!can_help || (!all_started && !latest_->WantsHelp())) {
    if (all_started) return nullptr;
    if (latest_) bytes_before_latest_ += table_.Sources()[latest_->SourceIndex()].version.size;
    latest_ = std::make_shared<FileScan>(table_, sources_[started_++], notify_);
  }
  latest_->Join();
  return latest_;
}

std::optional<double> Scan::Progress() const {
  const std::scoped_lock lock(mutex_);
  if (total_bytes_ == 0) return std::nullopt;
  const uint64_t done = bytes_before_latest_ + (latest_ ? latest_->StoredBytesRead() : 0);
  return std::min(1.0, static_cast<double>(done) / static_cast<double>(total_bytes_));
}

bool Cursor::Next() {
  first_row_ += kBatchRows;
  while (first_row_ >= rows_.Count()) {
    check_cancelled_();
    const auto range = file_ ? file_->Next(text_) : std::nullopt;
    if (!range) {
      if (file_) file_->Leave();
      file_ = scan_.NextFile(file_.get());
      if (!file_) return false;
      continue;
    }
    range_ = *range;
    first_row_ = 0;
    is_all_utf8_.reset();
    rows_.Split(text_, file_->GetLayout(), scan_.table_.GetOptions(), range_.lacks_line_end,
                [this](const Problem& problem) { Reject(problem); });
    if (!rows_.Mended().Empty()) file_->AddMends(rows_.Mended(), range_.offset);
  }
  return true;
}

std::optional<Fields> Cursor::Column(size_t column) const {
  const auto place = file_->PlaceOf(column);
  return place ? std::optional(rows_.Column(*place, first_row_)) : std::nullopt;
}

uint64_t Cursor::Order() const {
  // DuckDB takes numbers up to 10^13, which the files share out evenly.
  constexpr uint64_t kOrders = uint64_t{1} << 42;
  return (SourceIndex() * (kOrders / scan_.table_.Sources().size())) + range_.number;
}

bool Cursor::IsAllUtf8() {
  if (!is_all_utf8_) is_all_utf8_ = IsUtf8(text_.WholeRecords());
  return *is_all_utf8_;
}

void Cursor::Reject(size_t column, std::string_view field, std::string what,
                    std::string_view way_out) const {
  Reject({field, file_->PlaceOf(column).value_or(column), std::move(what), way_out});
}

void Cursor::Reject(const Problem& problem) const {
  const std::string_view text = text_.Text();
  const size_t at = problem.field.data() - text.data();
  file_->Reject(range_.offset + at, problem);
  if (!scan_.on_rejection_) return;
  const std::string_view line = text.substr(text.substr(0, at).find_last_of("\r\n") + 1);
  scan_.on_rejection_({SourceIndex(), range_.offset + at, problem.column, problem.what,
                       line.substr(0, line.find_first_of("\r\n"))});
}

std::vector<Evidence> GatherEvidence(const Table& table,
                                     const std::function<void()>& check_cancelled) {
  const size_t threads = table.GetOptions().threads;
  std::vector<Evidence> start;
  for (const Column& column : table.Columns()) start.push_back(column.evidence);
  std::vector<size_t> sources(table.Sources().size());
  std::iota(sources.begin(), sources.end(), 0);
  Scan scan(table, std::move(sources), [](const std::string&) {});

  std::vector<std::vector<Evidence>> by_thread(threads, start);
  std::atomic<bool> failed = false;
  ParallelFor(threads, threads, [&](size_t thread, size_t /*worker*/) {
    try {
      for (Cursor cursor(scan, check_cancelled); !failed && cursor.Next();) {
        for (size_t column = 0; column < start.size(); ++column) {
          if (const auto fields = cursor.Column(column)) {
            by_thread[thread][column].Observe(*fields, cursor.GetDialect(),
                                              table.GetOptions().spelling);
          }
        }
      }
    } catch (...) {
      failed = true;
      throw;
    }
  });
  for (const std::vector<Evidence>& seen : by_thread) {
    for (size_t column = 0; column < start.size(); ++column) start[column].Merge(seen[column]);
  }
  return start;
}

}  // namespace lakelet::csv
