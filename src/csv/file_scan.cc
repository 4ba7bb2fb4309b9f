#include "csv/file_scan.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace lakelet::csv {
namespace {

// A range and its marks should stay in a core's own cache, unless that leaves batches too short.
constexpr size_t kLeastRangeBytes = size_t{192} << 10;
constexpr size_t kMostRangeBytes = size_t{2} << 20;
constexpr size_t kRangeRecords = 1024;

}  // namespace

void FileScan::Open() {
  const std::scoped_lock lock(mutex_);
  if (is_open_) return;
  const Options& options = table_.GetOptions();
  const Input& input = input_.emplace(table_.Sources()[source_index_], options);
  layout_ = table_.LayoutOf(input);
  places_ = table_.Place(layout_, input.Path());
  if (layout_.title_lines > 0) {
    notify_(fmt::format(
        "'{}': skipped {} above the table as a title. Pass skip=N to choose how many", input.Path(),
        layout_.title_lines == 1 ? "line 1" : fmt::format("lines 1 to {}", layout_.title_lines)));
  }
  if (layout_.header_is_doubtful) {
    notify_(fmt::format("'{}': took line {} for {}. If it is not, pass header={}", input.Path(),
                        layout_.skipped_lines + 1, layout_.has_header ? "a header" : "a row",
                        !layout_.has_header));
  }
  const size_t range_bytes = options.range_bytes.value_or(
      std::clamp(layout_.usual_record_bytes * kRangeRecords, kLeastRangeBytes, kMostRangeBytes));
  reader_.emplace(input, layout_.dialect, layout_.preamble.size(), range_bytes,
                  options.max_record_bytes);
  is_open_ = true;
}

std::optional<RangeReader::Range> FileScan::Next(IndexedText& text) {
  if (!is_open_) Open();
  const auto range = layout_.names.empty() ? std::nullopt : reader_->Next(text);
  if (!range) ended_ = true;
  return range;
}

bool FileScan::WantsHelp() const {
  // Only one thread at a time can decompress.
  const Source& source = table_.Sources()[source_index_];
  return source.version.size > kMostRangeBytes && !source.path.ends_with(".gz") &&
         !source.path.ends_with(".zst");
}

void FileScan::Leave() {
  if (--readers_ > 0) return;
  const std::scoped_lock lock(mutex_);
  if (const uint64_t count = std::exchange(rejected_rows_, 0)) {
    notify_(fmt::format("ignore_errors left out {} {}{}", count,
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
