#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "csv/file_scan.h"
#include "csv/indexed_text.h"
#include "csv/rows.h"
#include "csv/table.h"

namespace lakelet::csv {

// A row that `ignore_errors` left out.
struct Rejection {
  size_t source;
  uint64_t offset;
  size_t column;  // of the file
  std::string reason;
  std::string_view line;  // lasts as long as the call that it is passed to
};

// One pass over the files of a table, shared by any number of cursors.
class Scan {
 public:
  // Reads the sources with the given indexes, ascending. `table` must outlive the scan. `notify`
  // hears of lines that are left out, from any thread.
  Scan(const Table& table, std::vector<size_t> sources, Notify notify);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  // A scan that stopped early reports on the lines that it did read.
  ~Scan();

  // Call it before any cursor starts. `listener` is called from their threads.
  void OnRejection(std::function<void(Rejection)> listener) { on_rejection_ = std::move(listener); }

  // From 0 to 1. Nothing if a source has no known size.
  std::optional<double> Progress() const;

 private:
  friend class Cursor;

  // The file for a cursor that has finished `done`. Null if there is no work left.
  std::shared_ptr<FileScan> NextFile(const FileScan* done);

  const Table& table_;
  const std::vector<size_t> sources_;
  const Notify notify_;
  std::function<void(Rejection)> on_rejection_;
  mutable std::mutex mutex_;
  size_t started_ = 0;
  std::shared_ptr<FileScan> latest_;
  uint64_t bytes_before_latest_ = 0;
  uint64_t total_bytes_ = 0;
};

// One thread's way through a scan, a batch of rows at a time, always forwards.
class Cursor {
 public:
  // `check_cancelled` is called before each read, and may throw.
  Cursor(Scan& scan, std::function<void()> check_cancelled)
      : scan_(scan), check_cancelled_(std::move(check_cancelled)) {}

  // Moves to the next batch. Returns false when the scan has none left.
  bool Next();

  size_t Count() const { return std::min(kBatchRows, rows_.Count() - first_row_); }
  // Nothing if this file lacks the column.
  std::optional<Fields> Column(size_t column) const;

  size_t SourceIndex() const { return file_->SourceIndex(); }
  const Dialect& GetDialect() const { return file_->GetLayout().dialect; }
  // Sorts the batches of all cursors into the order of the files. Those of one range are equal.
  uint64_t Order() const;
  // Keeps the fields' bytes alive.
  const std::shared_ptr<char[]>& Bytes() const { return text_.Owner(); }
  // Whether all the text of the batch is UTF-8. If not, any field may still be.
  bool IsAllUtf8();

  // Throws the error for a field of the batch or, under `ignore_errors`, counts its row as left
  // out.
  void Reject(size_t column, std::string_view field, std::string what,
              std::string_view way_out) const;

 private:
  void Reject(const Problem& problem) const;

  Scan& scan_;
  std::function<void()> check_cancelled_;
  std::shared_ptr<FileScan> file_;
  RangeReader::Range range_{};
  IndexedText text_;
  Rows rows_;
  size_t first_row_ = 0;
  std::optional<bool> is_all_utf8_;
};

// Reads every row of the table for the evidence of each column.
std::vector<Evidence> GatherEvidence(const Table& table,
                                     const std::function<void()>& check_cancelled);

}  // namespace lakelet::csv
