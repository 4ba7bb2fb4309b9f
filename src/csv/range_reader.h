#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "csv/indexed_text.h"
#include "csv/input.h"

namespace lakelet::csv {

// Hands out the records of one file to any number of threads, a range of bytes at a time.
//
// A thread reads its range, guesses where the first record starts, and indexes from there. It then
// takes the unfinished end of the previous range, which either confirms the guess or makes it index
// again, and passes its own unfinished end on. So a guess costs time, and is never wrong in the
// end.
class RangeReader {
 public:
  struct Range {
    uint64_t number;  // from 0, in the order of the file
    uint64_t offset;  // in the file, of the indexed text
    bool is_last = false;
    bool lacks_line_end = false;  // the file does, and this is its last range
  };

  // Reads `input`, which must outlive the reader, from the record at `offset`. The last range has
  // at least `ending_bytes`, unless it is the only one.
  RangeReader(const Input& input, Dialect dialect, uint64_t offset, size_t range_bytes,
              size_t max_record_bytes, size_t ending_bytes = 0);

  // Fills and indexes `text`, which may then hold no record. Gives nothing at the end of the file.
  std::optional<Range> Next(IndexedText& text);

  uint64_t StoredBytesRead() const;

 private:
  struct Piece {
    uint64_t number;
    bool is_last;
    bool lacks_line_end;
  };

  std::optional<Piece> Read(IndexedText& text);
  Range Complete(const Piece& piece, bool guessed, IndexedText& text);
  void AwaitTurn(uint64_t number);
  void PassTurn();
  [[noreturn]] void FailUnfinished(const IndexedText& text, bool at_end) const;

  const Input& input_;
  const Dialect dialect_;
  const uint64_t first_offset_;
  const size_t range_bytes_;
  const size_t max_record_bytes_;
  const size_t ending_bytes_;

  std::atomic<uint64_t> next_number_ = 0;
  std::atomic<size_t> look_ahead_ = kUsualLookAhead;  // until a guess has been wrong
  std::mutex stream_mutex_;
  std::unique_ptr<Stream> stream_;  // unless the file is plain; null once it has ended
  std::string read_ahead_;

  std::mutex turn_mutex_;
  std::condition_variable turn_changed_;
  std::atomic<uint64_t> turn_ = 0;
  std::exception_ptr failure_;

  // These belong to the range whose turn it is.
  std::string unfinished_;
  uint64_t unfinished_offset_;
  size_t unfinished_when_indexed_ = 0;
};

}  // namespace lakelet::csv
