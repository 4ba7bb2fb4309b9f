#include "csv/file_scan.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "csv/ending.h"
#include "csv/wording.h"

namespace lakelet::csv {
namespace {

// A range should stay near a core's own cache, unless that leaves batches too short.
constexpr size_t kLeastRangeBytes = size_t{384} << 10;
constexpr size_t kMostRangeBytes = size_t{2} << 20;
constexpr size_t kRangeRecords = 1024;
// Threads take turns at a stream, and each turn costs a wake-up.
constexpr size_t kLeastStreamRangeBytes = size_t{768} << 10;

// Past this, a second pass to number the last lines would cost more than the numbers are worth.
constexpr uint64_t kMostNumberedBytes = uint64_t{64} << 20;

}  // namespace

void FileScan::Open() {
  const std::scoped_lock lock(mutex_);
  if (is_open_) return;
  const Options& options = table_.GetOptions();
  const Input& input = input_.emplace(table_.Sources()[source_index_], options);
  layout_ = table_.LayoutOf(input);
  places_ = table_.Place(layout_, input.Path());

  for (const std::string& notice : layout_.notices) Tell(notice);
  const size_t least = input.PlainFile() != nullptr ? kLeastRangeBytes : kLeastStreamRangeBytes;
  const size_t range_bytes = options.range_bytes.value_or(
      std::clamp(layout_.usual_record_bytes * kRangeRecords, least, kMostRangeBytes));
  reader_.emplace(input, layout_.dialect, layout_.preamble.size(), range_bytes,
                  options.max_record_bytes, EndingBytes(options));
  is_open_ = true;
}

std::optional<RangeReader::Range> FileScan::Next(IndexedText& text) {
  if (!is_open_) Open();
  auto range = layout_.names.empty() ? std::nullopt : reader_->Next(text);
  if (!range) ended_ = true;
  if (range && range->is_last) {
    gave_last_range_ = true;
    CutAndReportEnding(text, *range);
  }
  return range;
}

void FileScan::CutAndReportEnding(IndexedText& text, RangeReader::Range& range) const {
  const Options& options = table_.GetOptions();
  const Ending ending = CutEnding(text, range.lacks_line_end, layout_, options);
  if (ending.lines > 0) range.lacks_line_end = false;
  if (options.skip_footer) {
    if (ending.lines == *options.skip_footer || text.Summary().marks == 0) return;
    throw Error(ErrorKind::kLimit, "'{}': the lines for skip_footer are longer than {} bytes",
                input_->Path(), EndingBytes(options));
  }
  const bool is_numbered = range.offset < kMostNumberedBytes;
  const auto line_at = [&](uint32_t at) {
    return input_->LineAt(range.offset + (text.Bytes() + at - text.Text().data()));
  };
  if (ending.total) {
    Tell(fmt::format(
        "{} looks like a total, but is read as a row. Pass skip_footer={} to leave it out",
        is_numbered ? fmt::format("line {}", line_at(*ending.total)) : "the last row",
        ending.lines_under_total + 1));
  }
  if (ending.lines == 0) return;
  const std::string lines = is_numbered ? LineSpan(line_at(ending.start), line_at(ending.last_line))
                            : ending.lines == 1 ? "the last line"
                                                : fmt::format("the last {} lines", ending.lines);
  Tell(fmt::format("skipped {} under the table as {}. Pass skip_footer=N to choose how many", lines,
                   ending.first_note.empty() ? "empty" : "a note: " + Excerpt(ending.first_note)));
}

void FileScan::Tell(std::string_view notice) const {
  notify_(fmt::format("'{}': {}", input_->Path(), notice));
}

bool FileScan::WantsHelp() const {
  // Only one thread at a time can decompress.
  const Source& source = table_.Sources()[source_index_];
  return source.version.size > kMostRangeBytes && !source.path.ends_with(".gz") &&
         !source.path.ends_with(".zst");
}

void FileScan::Leave() {
  if (--readers_ == 0) Report();
}

void FileScan::AddMends(const Mends& mends, uint64_t base) {
  const std::scoped_lock lock(mutex_);
  mends_.Merge(mends, base);
}

void FileScan::Report() {
  const std::scoped_lock lock(mutex_);
  if (!is_open_) return;
  for (const std::string& notice : std::exchange(mends_, {}).Describe(*input_)) Tell(notice);
  if (!gave_last_range_) return;
  if (const uint64_t count = std::exchange(rejected_rows_, 0)) {
    notify_(fmt::format(
        "ignore_errors left out {} {}{}. csv_rejects, given the same arguments, lists them", count,
        count == 1 ? "row: " : "rows. The first: ",
        Describe(first_rejected_offset_, first_rejected_)));
  }
}

void FileScan::Reject(uint64_t offset, const Problem& problem) {
  if (!table_.GetOptions().ignore_errors) {
    throw Error(ErrorKind::kInvalidData, "{}. {}", Describe(offset, problem), problem.way_out);
  }
  const std::scoped_lock lock(mutex_);
  ++rejected_rows_;
  if (offset < first_rejected_offset_) {
    first_rejected_offset_ = offset;
    first_rejected_ = problem;
  }
}

std::string FileScan::Describe(uint64_t offset, const Problem& problem) const {
  const bool is_named = problem.column < layout_.names.size();
  return fmt::format(
      "'{}', line {}, column {}{}: {}", input_->Path(), input_->LineAt(offset), problem.column + 1,
      is_named ? fmt::format(" (\"{}\")", layout_.names[problem.column]) : "", problem.what);
}

}  // namespace lakelet::csv
