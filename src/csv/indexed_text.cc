#include "csv/indexed_text.h"

#include <algorithm>
#include <cstring>

namespace lakelet::csv {
namespace {

// Room before the text, and before its marks, for the record that the previous range began.
constexpr size_t kLeadBytes = size_t{16} << 10;
constexpr size_t kLeadMarks = 2 * kLeadBytes;
constexpr size_t kCacheLine = 64;

size_t CountBelow(const std::vector<uint32_t>& offsets, uint32_t limit) {
  return std::ranges::lower_bound(offsets, limit) - offsets.begin();
}

}  // namespace

std::optional<size_t> GuessRecordStart(std::string_view text, const Dialect& dialect,
                                       size_t look_ahead) {
  const auto next_break = [&](size_t from) -> size_t {
    return std::find_if(text.begin() + from, text.end(), IsLineBreak) - text.begin();
  };
  const auto is_border = [&](char byte) {
    return IsLineBreak(byte) || dialect.separator.find(byte) != std::string::npos;
  };
  constexpr int kAttempts = 8;
  size_t line_break = next_break(0);
  // If the next quote can only be a closing one, this line break is inside quotes.
  for (int attempt = 0; attempt < kAttempts && dialect.quote != 0; ++attempt) {
    const size_t quote = text.substr(0, line_break + look_ahead).find(dialect.quote, line_break);
    if (quote == std::string_view::npos) break;
    // A value more often ends in a line break than starts a record with a border.
    const bool ends_value =
        IsLineBreak(text[quote - 1]) && quote + 1 < text.size() && is_border(text[quote + 1]);
    if (is_border(text[quote - 1]) && !ends_value) break;
    if (dialect.trims && text[quote - 1] == ' ') break;
    line_break = next_break(quote);
  }
  if (line_break + 2 >= text.size()) return std::nullopt;
  if (text.substr(line_break, 3) == "\r\r\n") ++line_break;
  return line_break + (text.substr(line_break, 2) == "\r\n" ? 2 : 1);
}

std::span<char> IndexedText::Room(size_t size, uint64_t offset) {
  const size_t needed = kPadding + kLeadBytes + kCacheLine + size + (2 * kPadding);
  if (needed > capacity_) {
    capacity_ = needed;
    bytes_.reset();
    marks_.reset();
    marks_ = std::make_unique_for_overwrite<uint32_t[]>(kLeadMarks + capacity_);
  }
  if (bytes_.use_count() != 1) {
    bytes_ = std::shared_ptr<char[]>(new char[capacity_]);
    std::memset(bytes_.get(), kFillerEnd, kPadding);
  }
  // AMD's Zen 3 copies five times more slowly to a place a few bytes further into its page than
  // the source is. So the text starts as far into a cache line as it does in the file.
  const uint64_t shift = (offset - reinterpret_cast<uintptr_t>(bytes_.get())) % kCacheLine;
  begin_ = end_ = kPadding + kLeadBytes + shift;
  ends_file_ = false;
  return {bytes_.get() + begin_, size};
}

void IndexedText::Assign(std::string_view text) {
  text.copy(Room(text.size()).data(), text.size());
  Keep(text.size());
}

bool IndexedText::EndFile() {
  ends_file_ = true;
  if (end_ == begin_ || IsLineBreak(bytes_[end_ - 1])) return false;
  bytes_[end_++] = '\n';
  return true;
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
  // The last CRs may be the start of a longer line end.
  for (uint32_t at = end_ - 1;
       count > 0 && !ends_file_ && at + 2 >= end_ && marks[count] == at && bytes_[at] == '\r';
       --at) {
    --count;
    --summary_.line_breaks;
  }
  for (unfinished_fields_ = 1; count > 0 && !IsLineBreak(bytes_[marks[count]]); --count) {
    ++unfinished_fields_;
  }
  whole_end_ = marks[count] + 1;
  std::erase_if(summary_.faults, [&](uint32_t fault) { return fault >= whole_end_; });
}

void IndexedText::CutAt(uint32_t offset) {
  const uint32_t* marks = Marks();
  for (; summary_.marks > 0 && marks[summary_.marks] >= offset; --summary_.marks) {
    summary_.line_breaks -= IsLineBreak(bytes_[marks[summary_.marks]]) ? 1 : 0;
  }
  whole_end_ = offset;
  std::erase_if(summary_.faults, [&](uint32_t fault) { return fault >= whole_end_; });
}

size_t IndexedText::RecordBefore(size_t mark) const {
  const uint32_t* marks = Marks();
  --mark;
  for (const std::string_view end : {"\r\n", "\r\r\n"}) {
    if (mark == 0 || std::string_view(&bytes_[marks[mark]], end.size()) != end) break;
    --mark;
  }
  while (mark > 0 && !IsLineBreak(bytes_[marks[mark]])) --mark;
  return mark;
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
  summary_.comments.insert(summary_.comments.begin(), seam.comments.begin(), seam.comments.end());
  return true;
}

RecordWalker::RecordWalker(const IndexedText& text, const Dialect& dialect, size_t mark)
    : text_(text),
      separator_bytes_(dialect.separator.size()),
      trims_(dialect.trims),
      is_plain_(!trims_ && text.Summary().faults.empty() && text.Summary().comments.empty()),
      next_start_(text.Marks()[mark] + 1),
      marks_used_(mark),
      faults_used_(CountBelow(text.Summary().faults, next_start_)),
      comments_used_(CountBelow(text.Summary().comments, next_start_)) {}

bool RecordWalker::Next() {
  const IndexSummary& summary = text_.Summary();
  if (marks_used_ == summary.marks) return false;
  const char* bytes = text_.Bytes();
  const uint32_t* marks = text_.Marks() + 1;
  bounds_.clear();
  faulty_fields_.clear();
  start_ = next_start_;
  is_comment_ = false;
  uint32_t mark = 0;
  for (uint32_t next = start_;; next = mark + separator_bytes_) {
    uint32_t start = next;
    uint32_t end = mark = marks[marks_used_++];
    if (!is_plain_) Tidy(start, end);
    bounds_.push_back(start - 1);
    bounds_.push_back(end);
    if (IsLineBreak(bytes[mark])) break;
  }
  const std::string_view ahead(bytes + mark, std::min<size_t>(3, summary.marks - marks_used_ + 1));
  const uint32_t more = ahead.starts_with("\r\n") ? 1 : (ahead == "\r\r\n" ? 2 : 0);
  marks_used_ += more;
  next_start_ = mark + 1 + more;
  return true;
}

// Takes a comment and spaces off the next field, and notes whether it is faulty.
void RecordWalker::Tidy(uint32_t& start, uint32_t& end) {
  const IndexSummary& summary = text_.Summary();
  const bool has_comment =
      comments_used_ < summary.comments.size() && summary.comments[comments_used_] < end;
  if (has_comment) end = summary.comments[comments_used_++];
  const size_t first_fault = faults_used_;
  while (faults_used_ < summary.faults.size() && summary.faults[faults_used_] < end) ++faults_used_;
  const bool has_fault = faults_used_ > first_fault;
  if (!trims_ && !has_comment && !has_fault) return;

  const std::string_view field = TrimSpaces({text_.Bytes() + start, end - start});
  if (trims_ || field.empty()) start = field.data() - text_.Bytes();
  end = field.data() + field.size() - text_.Bytes();
  if (has_fault && summary.faults[first_fault] < end) faulty_fields_.push_back(FieldCount());
  is_comment_ |= has_comment && field.empty() && bounds_.empty();
}

bool RecordWalker::IsEmptyRow() const {
  for (size_t at = 0; at < bounds_.size(); at += 2) {
    if (bounds_[at] + 1 != bounds_[at + 1]) return IsBlank();
  }
  return true;
}

}  // namespace lakelet::csv
