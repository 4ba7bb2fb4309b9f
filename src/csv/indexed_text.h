#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "csv/dialect.h"
#include "csv/fields.h"
#include "csv/kernels/index.h"

namespace lakelet::csv {

// Where a record seems to start in text that may itself start anywhere, even inside quotes. It
// judges a line break by the next quote within `look_ahead` bytes.
inline constexpr size_t kUsualLookAhead = 2048;
std::optional<size_t> GuessRecordStart(std::string_view text, const Dialect& dialect,
                                       size_t look_ahead = kUsualLookAhead);

// A stretch of a file in a padded buffer, and the marks of its whole records. Offsets count from
// `Bytes()`. Fill it, index it, and then read its records; the buffers are kept for the next time.
class IndexedText {
 public:
  // Starts again, with room for up to `size` bytes that the caller writes and then `Keep`s.
  // `offset` is where in a file they will be copied from.
  std::span<char> Room(size_t size, uint64_t offset = 0);
  void Keep(size_t size) { end_ = begin_ + static_cast<uint32_t>(size); }
  void Assign(std::string_view text);

  // Says that the file ends here, which also ends an unfinished last line. Returns whether there
  // was one.
  bool EndFile();

  // Indexes from `skip` bytes into the text, taking that for the start of a record.
  void Index(const Dialect& dialect, size_t skip = 0);

  // Puts `lead` before the text, where it completes the skipped bytes to whole records, and so
  // shows that a record does start after them. Returns false, changing nothing, if it does not.
  bool TryJoin(std::string_view lead, const Dialect& dialect);

  // Leaves out the records from the one that starts at `offset`.
  void CutAt(uint32_t offset);

  // A record lies between two of `Marks()`. Gives the index of the first, for that of the second.
  size_t RecordBefore(size_t mark) const;

  std::string_view Text() const { return {bytes_.get() + begin_, end_ - begin_}; }
  std::string_view WholeRecords() const {
    return {bytes_.get() + indexed_begin_, whole_end_ - indexed_begin_};
  }
  // What follows the last whole record.
  std::string_view Unfinished() const { return {bytes_.get() + whole_end_, end_ - whole_end_}; }
  size_t UnfinishedFields() const { return unfinished_fields_; }

  const char* Bytes() const { return bytes_.get(); }
  // While a copy of this is held, the bytes are not reused.
  const std::shared_ptr<char[]>& Owner() const { return bytes_; }

  // One before the first record's offset, and then the marks of the whole records.
  const uint32_t* Marks() const { return marks_.get() + first_mark_ - 1; }
  const IndexSummary& Summary() const { return summary_; }

 private:
  void CutUnfinished();

  std::shared_ptr<char[]> bytes_;
  std::unique_ptr<uint32_t[]> marks_;
  size_t capacity_ = 0;
  uint32_t begin_ = 0;
  uint32_t indexed_begin_ = 0;
  uint32_t whole_end_ = 0;
  uint32_t end_ = 0;
  size_t unfinished_fields_ = 0;
  bool ends_file_ = false;
  size_t first_mark_ = 0;
  IndexSummary summary_;
};

// Steps through the records of an indexed text, whatever their lengths and line ends.
class RecordWalker {
 public:
  // Starts with the record that follows the mark of this index.
  RecordWalker(const IndexedText& text, const Dialect& dialect, size_t mark = 0);

  bool Next();

  size_t FieldCount() const { return bounds_.size() / 2; }
  std::string_view Field(size_t index) const {
    return Fields{.text = text_.Bytes(), .marks = bounds_.data(), .stride = 2}[index];
  }
  // Two marks for each field, as `Fields` has them.
  const std::vector<uint32_t>& Bounds() const { return bounds_; }

  uint32_t Start() const { return start_; }
  uint32_t End() const { return next_start_; }  // after the line end
  bool IsBlank() const { return FieldCount() == 1 && TrimSpaces(Field(0)).empty(); }
  // Blank, or nothing but separators.
  bool IsEmptyRow() const;
  // A comment is not even a blank line.
  bool IsComment() const { return is_comment_; }

  // The fields that have text after a closing quote, other than spaces.
  const std::vector<size_t>& FaultyFields() const { return faulty_fields_; }
  std::optional<size_t> FaultyField() const {
    return faulty_fields_.empty() ? std::nullopt : std::optional(faulty_fields_[0]);
  }

 private:
  void Tidy(uint32_t& start, uint32_t& end);

  const IndexedText& text_;
  size_t separator_bytes_;
  bool trims_;
  bool is_plain_;  // no field needs tidying
  uint32_t start_ = 0;
  uint32_t next_start_;
  size_t marks_used_;
  size_t faults_used_;
  size_t comments_used_;
  std::vector<uint32_t> bounds_;
  std::vector<size_t> faulty_fields_;
  bool is_comment_ = false;
};

}  // namespace lakelet::csv
