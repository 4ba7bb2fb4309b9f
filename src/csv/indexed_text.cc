#include "csv/indexed_text.h"

#include <algorithm>
#include <cstring>

namespace lakelet::csv {
namespace {

// Room before the text, and before its marks, for the record that the previous range began.
constexpr size_t kLeadBytes = size_t{16} << 10;
constexpr size_t kLeadMarks = 2 * kLeadBytes;

}  // namespace

std::optional<size_t> GuessRecordStart(std::string_view text, const Dialect& dialect) {
  const auto next_break = [&](size_t from) -> size_t {
    return std::find_if(text.begin() + from, text.end(), IsLineBreak) - text.begin();
  };
  const auto is_border = [&](char byte) {
    return IsLineBreak(byte) || dialect.separator.find(byte) != std::string::npos;
  };
  constexpr size_t kLookAhead = 2048;
  constexpr int kAttempts = 8;
  size_t line_break = next_break(0);
  // If the next quote can only be a closing one, this line break is inside quotes.
  for (int attempt = 0; attempt < kAttempts && dialect.quote != 0; ++attempt) {
    const size_t quote = text.substr(0, line_break + kLookAhead).find(dialect.quote, line_break);
    if (quote == std::string_view::npos || is_border(text[quote - 1])) break;
    line_break = next_break(quote);
  }
  if (line_break + 1 >= text.size()) return std::nullopt;
  return line_break + (text.substr(line_break, 2) == "\r\n" ? 2 : 1);
}

std::span<char> IndexedText::Room(size_t size) {
  begin_ = end_ = kPadding + kLeadBytes;
  const size_t needed = begin_ + size + (2 * kPadding);
  if (needed > capacity_) {
    capacity_ = needed;
    bytes_.reset();
    marks_ = std::make_unique_for_overwrite<uint32_t[]>(kLeadMarks + capacity_);
  }
  if (bytes_.use_count() != 1) {
    bytes_ = std::shared_ptr<char[]>(new char[capacity_]);
    std::memset(bytes_.get(), kFillerEnd, kPadding);
  }
  ends_file_ = false;
  return {bytes_.get() + begin_, size};
}

void IndexedText::Assign(std::string_view text) {
  std::ranges::copy(text, Room(text.size()).begin());
  Keep(text.size());
}

void IndexedText::EndFile() {
  ends_file_ = true;
  if (end_ > begin_ && !IsLineBreak(bytes_[end_ - 1])) bytes_[end_++] = '\n';
}

void IndexedText::Index(const Dialect& dialect, size_t skip) {
  indexed_begin_ = begin_ + static_cast<uint32_t>(skip);
  first_mark_ = kLeadMarks;
  marks_[first_mark_ - 1] = indexed_begin_ - 1;
  summary_ = IndexFields(bytes_.get(), indexed_begin_, end_, dialect, &marks_[first_mark_]);
  CutUnfinished();
}

void IndexedText::CutUnfinished() {
  const uint32_t* marks = Marks();
  size_t& count = summary_.marks;
  // A last CR may be the first half of a CRLF.
  if (count > 0 && !ends_file_ && marks[count] == end_ - 1 && bytes_[end_ - 1] == '\r') {
    --count;
    --summary_.line_breaks;
  }
  for (unfinished_fields_ = 1; count > 0 && !IsLineBreak(bytes_[marks[count]]); --count) {
    ++unfinished_fields_;
  }
  whole_end_ = marks[count] + 1;
  std::erase_if(summary_.faults, [&](uint32_t fault) { return fault >= whole_end_; });
}

bool IndexedText::TryJoin(std::string_view lead, const Dialect& dialect) {
  const size_t seam_bytes = lead.size() + (indexed_begin_ - begin_);
  if (seam_bytes > kLeadBytes) return false;
  const auto seam_begin = static_cast<uint32_t>(begin_ - lead.size());
  std::ranges::copy(lead, bytes_.get() + seam_begin);
  const IndexSummary seam =
      IndexFields(bytes_.get(), seam_begin, indexed_begin_, dialect, marks_.get());
  if (seam.ends_in_quotes) return false;

  first_mark_ -= seam.marks;
  std::memmove(&marks_[first_mark_], marks_.get(), seam.marks * sizeof(uint32_t));
  marks_[first_mark_ - 1] = seam_begin - 1;
  begin_ = indexed_begin_ = seam_begin;
  summary_.marks += seam.marks;
  summary_.line_breaks += seam.line_breaks;
  summary_.has_quotes |= seam.has_quotes;
  summary_.has_escapes |= seam.has_escapes;
  summary_.faults.insert(summary_.faults.begin(), seam.faults.begin(), seam.faults.end());
  return true;
}

bool RecordWalker::Next() {
  const IndexSummary& summary = text_.Summary();
  if (marks_used_ == summary.marks) return false;
  const char* bytes = text_.Bytes();
  const uint32_t* marks = text_.Marks() + 1;
  bounds_.clear();
  faulty_field_.reset();
  uint32_t end = 0;
  for (uint32_t start = next_start_;; start = end + separator_bytes_) {
    end = marks[marks_used_++];
    for (; faults_used_ < summary.faults.size() && summary.faults[faults_used_] < end;
         ++faults_used_) {
      if (!faulty_field_) faulty_field_ = FieldCount();
    }
    bounds_.push_back(start - 1);
    bounds_.push_back(end);
    if (IsLineBreak(bytes[end])) break;
  }
  next_start_ = end + 1;
  if (bytes[end] == '\r' && marks_used_ < summary.marks && bytes[next_start_] == '\n') {
    ++marks_used_;
    ++next_start_;
  }
  return true;
}

}  // namespace lakelet::csv
