#include "csv/sample.h"

#include <algorithm>

#include "csv/ending.h"
#include "csv/indexed_text.h"
#include "csv/rows.h"

namespace lakelet::csv {
namespace {

constexpr size_t kStartBytes = size_t{64} << 10;
constexpr size_t kStartRecords = 256;
constexpr size_t kWindows = 16;
constexpr size_t kMostBytes = size_t{4} << 20;

class Sampler {
 public:
  Sampler(const Input& input, const Layout& layout, const Options& options)
      : input_(input), layout_(layout), options_(options) {
    sample_.columns.resize(layout.names.size());
  }

  Sample Run() {
    const size_t start_bytes =
        std::clamp(layout_.usual_record_bytes * kStartRecords, kStartBytes, kMostBytes);
    const uint64_t first = layout_.preamble.size();
    // Only a piece that has the whole ending may have any of it, since a note is no value.
    const size_t ending_bytes = EndingBytes(options_);
    sample_.is_whole_file = Read(first, start_bytes + ending_bytes);
    if (!sample_.is_whole_file) text_.Keep(start_bytes);
    text_.Index(layout_.dialect);
    Observe(true, sample_.is_whole_file);

    // Where values hold line breaks, a window might lie wholly inside one, and take it for rows.
    const storage::InputFile* file = input_.PlainFile();
    if (sample_.is_whole_file || file == nullptr || layout_.has_quoted_line_breaks) return sample_;
    const size_t window_bytes = start_bytes / kWindows;
    const uint64_t span = file->Size() - first - ending_bytes - window_bytes;
    for (size_t window = 1; window <= kWindows; ++window) {
      const bool is_last = Read(first + (span * window / kWindows),
                                window_bytes + (window == kWindows ? ending_bytes + 1 : 0));
      const auto start = GuessRecordStart(text_.Text(), layout_.dialect);
      if (!start || *start > window_bytes) continue;
      text_.Index(layout_.dialect, *start);
      Observe(false, is_last);
    }
    return sample_;
  }

 private:
  // Returns whether the file ended.
  bool Read(uint64_t offset, size_t size) {
    const size_t count = input_.OpenAt(offset)->Read(text_.Room(size, offset));
    text_.Keep(count);
    lacks_line_end_ = count < size && text_.EndFile();
    return count < size;
  }

  // Where the start was only guessed, anything odd may come of a wrong guess, and so spoils it all.
  void Observe(bool start_is_sure, bool is_last) {
    const size_t ending_lines =
        is_last ? CutEnding(text_, lacks_line_end_, layout_, options_).lines : 0;
    sample_.ending_lines = ending_lines;
    bool is_odd = false;
    rows_.Split(text_, layout_, options_, lacks_line_end_ && ending_lines == 0,
                [&](const Problem&) { is_odd = true; });
    is_odd |= !rows_.Mended().Empty();
    if (!start_is_sure && (is_odd || HasStrayQuote())) return;
    for (size_t row = 0; row < rows_.Count(); row += kBatchRows) {
      for (size_t column = 0; column < sample_.columns.size(); ++column) {
        sample_.columns[column].Observe(rows_.Column(column, row), layout_.dialect,
                                        options_.spelling);
      }
    }
    sample_.rows += rows_.Count();
    sample_.bytes += text_.WholeRecords().size();
  }

  bool HasStrayQuote() const {
    if (text_.Text().find(layout_.dialect.quote) == std::string_view::npos) return false;
    for (RecordWalker record(text_, layout_.dialect); record.Next();) {
      for (size_t field = 0; field < record.FieldCount(); ++field) {
        const std::string_view text = record.Field(field);
        if (text.ends_with(layout_.dialect.quote) && !IsQuoted(text, layout_.dialect)) return true;
      }
    }
    return false;
  }

  const Input& input_;
  const Layout& layout_;
  const Options& options_;
  IndexedText text_;
  bool lacks_line_end_ = false;
  Rows rows_;
  Sample sample_;
};

}  // namespace

Sample TakeSample(const Input& input, const Layout& layout, const Options& options) {
  if (layout.names.empty()) return {.is_whole_file = true};
  return Sampler(input, layout, options).Run();
}

}  // namespace lakelet::csv
