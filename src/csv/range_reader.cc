#include "csv/range_reader.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"

namespace lakelet::csv {

RangeReader::RangeReader(const Input& input, Dialect dialect, uint64_t offset, size_t range_bytes,
                         size_t max_record_bytes, size_t ending_bytes)
    : input_(input),
      dialect_(std::move(dialect)),
      first_offset_(offset),
      range_bytes_(range_bytes),
      max_record_bytes_(max_record_bytes),
      ending_bytes_(ending_bytes),
      stream_(input.PlainFile() != nullptr ? nullptr : input.OpenAt(offset)),
      unfinished_offset_(offset) {}

std::optional<RangeReader::Range> RangeReader::Next(IndexedText& text) {
  try {
    const std::optional<Piece> piece = Read(text);
    if (!piece) return std::nullopt;
    const auto start =
        piece->number == 0 ? 0 : GuessRecordStart(text.Text(), dialect_, look_ahead_);
    if (start) text.Index(dialect_, *start);
    AwaitTurn(piece->number);
    const Range range = Complete(*piece, start.has_value(), text);
    PassTurn();
    return range;
  } catch (...) {
    // The turn will never pass this range, so those that wait for it fail in the same way.
    const std::scoped_lock lock(turn_mutex_);
    if (!failure_) failure_ = std::current_exception();
    turn_changed_.notify_all();
    throw;
  }
}

std::optional<RangeReader::Piece> RangeReader::Read(IndexedText& text) {
  Piece piece{};
  size_t size = 0;
  if (const storage::InputFile* file = input_.PlainFile()) {
    piece.number = next_number_++;
    const uint64_t offset = first_offset_ + (piece.number * range_bytes_);
    if (offset + (piece.number > 0 ? ending_bytes_ : 0) >= file->Size()) return std::nullopt;
    piece.is_last = file->Size() - offset <= range_bytes_ + ending_bytes_;
    size = piece.is_last ? file->Size() - offset : range_bytes_;
    file->ReadAt(offset, text.Room(size, offset));
  } else {
    const std::span<char> room = text.Room(range_bytes_ + ending_bytes_, first_offset_);
    const std::scoped_lock lock(stream_mutex_);
    if (!stream_) return std::nullopt;
    piece.number = next_number_++;
    size = read_ahead_.copy(room.data(), room.size());
    size += stream_->Read(room.subspan(size));
    piece.is_last = size < room.size();
    if (piece.is_last) {
      stream_.reset();
    } else {
      size = range_bytes_;
      read_ahead_.assign(room.begin() + size, room.end());
    }
  }
  text.Keep(size);
  piece.lacks_line_end = piece.is_last && text.EndFile();
  return piece;
}

RangeReader::Range RangeReader::Complete(const Piece& piece, bool guessed, IndexedText& text) {
  const Range range{piece.number, unfinished_offset_, piece.is_last, piece.lacks_line_end};
  if (!guessed || !text.TryJoin(unfinished_, dialect_)) {
    look_ahead_ = range_bytes_;
    unfinished_ += text.Text();
    // A record of many ranges is indexed again only each time it doubles, which keeps time linear.
    const bool wait = !piece.is_last && unfinished_.size() < 2 * unfinished_when_indexed_ &&
                      unfinished_.size() <= max_record_bytes_;
    text.Assign(wait ? "" : std::string_view(unfinished_));
    if (piece.is_last) text.EndFile();
    text.Index(dialect_);
    if (wait) return range;
  }
  unfinished_ = text.Unfinished();
  unfinished_offset_ += text.WholeRecords().size();
  unfinished_when_indexed_ = unfinished_.size();
  if (unfinished_.size() > (piece.is_last ? 0 : max_record_bytes_))
    FailUnfinished(text, piece.is_last);
  if (piece.is_last) input_.CheckUnchanged();
  return range;
}

void RangeReader::AwaitTurn(uint64_t number) {
  // The range before is usually a few microseconds from done, which is less than a sleep costs.
  using Clock = std::chrono::steady_clock;
  if (turn_ == number) return;
  for (const auto until = Clock::now() + std::chrono::microseconds(100); Clock::now() < until;) {
    if (turn_ == number) return;
    hwy::Pause();
  }
  std::unique_lock lock(turn_mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == number || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void RangeReader::PassTurn() {
  const std::scoped_lock lock(turn_mutex_);
  ++turn_;
  turn_changed_.notify_all();
}

void RangeReader::FailUnfinished(const IndexedText& text, bool at_end) const {
  const std::string place = fmt::format("'{}', line {}, column {}", input_.Path(),
                                        input_.LineAt(unfinished_offset_), text.UnfinishedFields());
  if (at_end) {
    throw Error(ErrorKind::kInvalidData,
                "{}: a quote is opened and never closed. The file may be cut off; if its quotes "
                "are plain text, pass quote=''",
                place);
  }
  throw Error(ErrorKind::kLimit,
              "{}: the record is longer than {} bytes. If a quote was opened by mistake, pass "
              "quote=''; otherwise raise max_line_size",
              place, max_record_bytes_);
}

uint64_t RangeReader::StoredBytesRead() const {
  const storage::InputFile* file = input_.PlainFile();
  if (file == nullptr) return input_.StoredBytesRead();
  return std::min(file->Size(), first_offset_ + (turn_ * range_bytes_));
}

}  // namespace lakelet::csv
