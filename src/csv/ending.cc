#include "csv/ending.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "csv/head.h"

namespace lakelet::csv {
namespace {

constexpr size_t kNoteBytes = size_t{16} << 10;
constexpr size_t kBytesForASkippedLine = 4096;

constexpr auto kWordsForTotal = std::to_array<std::string_view>(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"});

bool IsBlank(const Line& line) {
  return line.Width() == 1 && line.is_empty_row;
}

bool IsTotal(const Line& line) {
  const std::string label = FoldCase(line.FirstText());
  return std::ranges::any_of(line.kinds, IsValue) &&
         std::ranges::count(kWordsForTotal, label.substr(0, label.find(':'))) > 0;
}

// Tells notes from rows with cells missing, which are kept.
class NoteFinder {
 public:
  explicit NoteFinder(const Layout& layout) : layout_(layout), width_(layout.least_fields) {}

  // Whether the line could be a note, given the right surroundings.
  bool MayBeNote(const Line& line) const {
    if (line.is_empty_row || HasRemark(line)) return true;
    if (width_ == 1) return line.IsLoneText() && HasValuesFirst();
    if (line.Width() == width_ && layout_.skipped_empty_rows == EmptyRows::kNone) return false;
    if (line.IsLoneText()) return true;
    const bool is_unlike_rows = line.Width() < width_ || line.used > layout_.names.size();
    return is_unlike_rows && line.kinds[0] == CellKind::kText &&
           (HasValuesFirst() || 2 * line.Width() <= width_ || CountWords(line.cells[0]) > 2);
  }

  // Of lines that may all be notes, the index from which they are. Their number if none is.
  size_t FirstNote(Lines lines) const {
    // What holds for every line from the present one on, and for any.
    bool all_are_clear = true;
    bool any_is_likely = false;
    size_t first = lines.size();
    for (size_t index = lines.size(); index-- > 0;) {
      const Line& line = lines[index];
      if (line.is_empty_row) {
        if (any_is_likely) first = index;
        continue;
      }
      all_are_clear &= IsClearNote(line);
      any_is_likely |= IsLikelyNote(line);
      if (all_are_clear) first = index;
    }
    return first;
  }

 private:
  bool HasValuesFirst() const { return IsValue(layout_.looks[0].kind); }

  bool HasRemark(const Line& line) const {
    const bool is_whole_row =
        line.Width() == width_ && layout_.skipped_empty_rows == EmptyRows::kNone;
    return !layout_.rows_start_like_notes && IsRemark(line.cells[0]) &&
           (!is_whole_row || (width_ == 1 && HasValuesFirst()));
  }

  // Even right under the last row.
  bool IsClearNote(const Line& line) const {
    if (width_ == 1) return HasRemark(line);
    if (HasRemark(line)) return line.filled == 1 || line.Width() != width_;
    if (!line.IsLoneText() || line.cells[0].empty()) return false;
    const size_t words = CountWords(line.cells[0]);
    if (HasValuesFirst()) return line.Width() < width_ || words > 1;
    // A sentence under short labels, unless it may be a row with NULLs like some above.
    return words > std::max<size_t>(layout_.most_first_words + 1, 2) &&
           (line.Width() < width_ || !layout_.rows_have_nulls);
  }

  // Below a gap.
  bool IsLikelyNote(const Line& line) const {
    return HasRemark(line) || IsClearNote(line) || line.Width() != width_ ||
           CountWords(line.FirstText()) > 2;
  }

  const Layout& layout_;
  const size_t width_;
};

// Steps back through the records that start in the last `bytes` of a text.
class BackwardReader {
 public:
  BackwardReader(const IndexedText& text, size_t bytes, const Dialect& dialect,
                 const Spelling& spelling)
      : text_(text),
        bytes_(bytes),
        dialect_(dialect),
        spelling_(spelling),
        mark_(text.Summary().marks) {}

  std::optional<Line> Previous() {
    while (mark_ > 0) {
      mark_ = text_.RecordBefore(mark_);
      if (text_.Marks()[text_.Summary().marks] - text_.Marks()[mark_] > bytes_) break;
      RecordWalker record(text_, dialect_, mark_);
      if (record.Next() && !record.IsComment()) return Line::Of(record, dialect_, spelling_);
    }
    mark_ = 0;
    return std::nullopt;
  }

 private:
  const IndexedText& text_;
  size_t bytes_;
  const Dialect& dialect_;
  const Spelling& spelling_;
  size_t mark_;
};

// Of the last lines, which may all be notes, those that are.
Lines NotesAmong(Lines lines, bool lacks_line_end, const Layout& layout) {
  // A row that was cut off is a fragment of one value, and must be left for the scan to refuse.
  if (lacks_line_end && !lines.empty() && !lines.back().is_empty_row &&
      lines.back().Width() < layout.least_fields) {
    const std::string& last = lines.back().cells[0];
    const bool is_set_apart = std::ranges::any_of(lines, &Line::is_empty_row);
    const bool is_note = IsRemark(last) || (is_set_apart && CountWords(last) > 1);
    if (!is_note) return {};
  }
  const size_t first_note = NoteFinder(layout).FirstNote(lines);
  if (first_note < lines.size()) return lines.subspan(first_note);

  size_t first_empty = lines.size();
  while (first_empty > 0 && lines[first_empty - 1].is_empty_row) --first_empty;
  const Lines empty = lines.subspan(first_empty);
  const auto rows = std::ranges::count_if(empty, std::not_fn(IsBlank));
  const bool are_cut = layout.skipped_empty_rows == EmptyRows::kSeveralAtEnd && rows > 1;
  return are_cut ? empty : Lines();
}

}  // namespace

size_t EndingBytes(const Options& options) {
  return kNoteBytes + (options.skip_footer.value_or(0) * kBytesForASkippedLine);
}

Ending CutEnding(IndexedText& text, bool lacks_line_end, const Layout& layout,
                 const Options& options) {
  BackwardReader reader(text, EndingBytes(options), layout.dialect, options.spelling);
  std::vector<Line> lines;
  std::optional<Line> last_row;
  const NoteFinder finder(layout);
  for (size_t written = 0; written < options.skip_footer.value_or(SIZE_MAX);) {
    last_row = reader.Previous();
    if (!last_row || (!options.skip_footer && !finder.MayBeNote(*last_row))) break;
    written += IsBlank(*last_row) ? 0 : 1;
    lines.push_back(*std::exchange(last_row, std::nullopt));
  }
  std::ranges::reverse(lines);
  const Lines under = options.skip_footer ? lines : NotesAmong(lines, lacks_line_end, layout);

  Ending ending;
  if (last_row && IsTotal(*last_row)) {
    ending.total = last_row->start;
    ending.lines_under_total = std::ranges::count_if(lines, std::not_fn(IsBlank));
  }
  for (const Line& line : under) {
    if (IsBlank(line)) continue;
    if (ending.lines++ == 0) ending.start = line.start;
    ending.last_line = line.start;
    if (ending.first_note.empty()) ending.first_note = line.FirstText();
  }
  if (ending.lines > 0) text.CutAt(under[0].start);
  return ending;
}

bool EndsInEmptyRows(const Input& input, const Dialect& dialect) {
  const storage::InputFile* file = input.PlainFile();
  if (file == nullptr || file->Size() <= kNoteBytes) return false;
  std::string end(kNoteBytes / 4, '\0');
  file->ReadAt(file->Size() - end.size(), end);
  const std::string_view bare =
      std::string_view(end).substr(end.find_last_not_of(dialect.separator + "\r\n") + 1);
  size_t rows = 0;
  for (size_t at = 1; at < bare.size(); ++at) {
    rows += IsLineBreak(bare[at - 1]) && !IsLineBreak(bare[at]) ? 1 : 0;
  }
  return rows > 1;
}

}  // namespace lakelet::csv
