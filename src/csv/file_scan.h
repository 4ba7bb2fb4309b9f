#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "csv/range_reader.h"
#include "csv/rows.h"
#include "csv/table.h"

namespace lakelet::csv {

using Notify = std::function<void(const std::string&)>;

// The scan of one file of a table. The first thread that wants a range opens it.
class FileScan {
 public:
  FileScan(const Table& table, size_t source_index, const Notify& notify)
      : table_(table), source_index_(source_index), notify_(notify) {}

  // The last range comes without what stands under the table.
  std::optional<RangeReader::Range> Next(IndexedText& text);

  // Each thread that reads the file joins first, and leaves when it has used all its ranges.
  void Join() { ++readers_; }
  void Leave();

  // Tells the user of the lines that were mended or left out since the last report.
  // Before the last range, a count of those left out would mislead, and is not given.
  void Report();

  // Whether another thread should help with this file when it could start the next instead.
  bool WantsHelp() const;
  bool HasEnded() const { return ended_; }

  size_t SourceIndex() const { return source_index_; }
  uint64_t StoredBytesRead() const { return is_open_ ? reader_->StoredBytesRead() : 0; }

  // The rest are for a thread that has been given a range.
  const Layout& GetLayout() const { return layout_; }
  std::optional<size_t> PlaceOf(size_t column) const { return places_[column]; }

  // Throws the error for a problem at `offset` or, under `ignore_errors`, counts its row.
  void Reject(uint64_t offset, const Problem& problem);
  // The offsets of `mends` count from `base`.
  void AddMends(const Mends& mends, uint64_t base);

 private:
  void Open();
  void CutAndReportEnding(IndexedText& text, RangeReader::Range& range) const;
  void Tell(std::string_view notice) const;
  std::string Describe(uint64_t offset, const Problem& problem) const;

  const Table& table_;
  const size_t source_index_;
  const Notify& notify_;

  std::mutex mutex_;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> gave_last_range_ = false;
  std::atomic<size_t> readers_ = 0;
  std::optional<Input> input_;
  Layout layout_;
  std::vector<std::optional<size_t>> places_;
  std::optional<RangeReader> reader_;

  Mends mends_;
  uint64_t rejected_rows_ = 0;
  uint64_t first_rejected_offset_ = UINT64_MAX;
  Problem first_rejected_{};
};

}  // namespace lakelet::csv
