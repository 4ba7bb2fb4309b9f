#include "csv/rows.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <cstring>

namespace lakelet::csv {
namespace {

// Whether the same `Bytes` stand at every `stride`th mark.
template <class Bytes>
bool AllEqual(const char* text, const uint32_t* mark, size_t stride, size_t count) {
  const auto load = [&](uint32_t offset) {
    Bytes bytes;
    std::memcpy(&bytes, text + offset, sizeof bytes);
    return bytes;
  };
  const Bytes first = load(*mark);
#pragma GCC unroll 8
  for (size_t row = 0; row < count; ++row, mark += stride) {
    if (load(*mark) != first) return false;
  }
  return true;
}

std::optional<Problem> Check(const RecordWalker& record, size_t columns, const Options& options) {
  const size_t count = record.FieldCount();
  const std::string_view start = record.Field(0);
  if (const auto field = record.FaultyField()) {
    return Problem{
        record.Field(*field), *field, "text follows the closing quote",
        "Double each quote inside a quoted value, or "
        "pass escape='\\' if the file escapes them so, or quote='' if it quotes nothing"};
  }
  if (count < columns && !options.null_padding) {
    return Problem{
        start, count, fmt::format("the line ends after {} of {} columns", count, columns),
        "Pass null_padding=true to fill short lines with NULL, or ignore_errors=true to skip them"};
  }
  for (size_t extra = columns; extra < count; ++extra) {
    if (TrimSpaces(record.Field(extra)).empty()) continue;
    return Problem{
        start, extra, fmt::format("the line has {} columns instead of {}", count, columns),
        "Quote any value that holds the separator, or pass ignore_errors=true to skip such lines"};
  }
  // Otherwise only the columns that are decoded are checked for this.
  for (size_t field = 0; options.ignore_errors && field < count; ++field) {
    if (!IsUtf8(record.Field(field)))
      return Problem{start, field, std::string(kNotUtf8), kNameTheEncoding};
  }
  return std::nullopt;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  return simdutf::validate_utf8(text.data(), text.size());
}

void Rows::Split(const IndexedText& text, const Dialect& dialect, size_t columns,
                 const Options& options, const std::function<void(const Problem&)>& reject) {
  const IndexSummary& summary = text.Summary();
  all_ = {.text = text.Bytes(),
          .may_have_quotes = summary.has_quotes,
          .may_have_escapes = summary.has_escapes};
  count_ = 0;
  if (summary.marks == 0) return;
  if (summary.faults.empty() && dialect.separator.size() <= 1 &&
      (!options.ignore_errors || IsUtf8(text.WholeRecords())) && SplitRegular(text, columns)) {
    return;
  }

  bounds_.clear();
  for (RecordWalker record(text, dialect); record.Next();) {
    if (columns > 1 && record.IsBlank()) continue;
    if (const auto problem = Check(record, columns, options)) {
      reject(*problem);
      continue;
    }
    const size_t present = std::min(columns, record.FieldCount());
    bounds_.insert(bounds_.end(), record.Bounds().data(), record.Bounds().data() + (2 * present));
    for (size_t missing = present; missing < columns; ++missing) {
      bounds_.insert(bounds_.end(), {kFillerField - 1, kFillerField});
    }
  }
  all_.marks = bounds_.data();
  all_.stride = 2 * columns;
  column_step_ = 2;
  count_ = bounds_.size() / all_.stride;
}

// The usual case, in which the marks serve as they are: every record has `columns` fields and the
// same line end. That is so if such a line end stands at each expected mark, and there are no
// others.
bool Rows::SplitRegular(const IndexedText& text, size_t columns) {
  const IndexSummary& summary = text.Summary();
  if (summary.marks < columns) return false;
  const char* bytes = text.Bytes();
  const uint32_t* first_end = text.Marks() + columns;
  const bool crlf = summary.marks > columns && std::string_view(bytes + *first_end, 2) == "\r\n";
  const size_t stride = columns + (crlf ? 1 : 0);
  const size_t count = summary.marks / stride;
  const bool regular = IsLineBreak(bytes[*first_end]) && count * stride == summary.marks &&
                       summary.line_breaks == count * (crlf ? 2 : 1) &&
                       (crlf ? AllEqual<uint16_t>(bytes, first_end, stride, count)
                             : AllEqual<uint8_t>(bytes, first_end, stride, count));
  if (!regular) return false;
  all_.marks = text.Marks();
  all_.stride = stride;
  column_step_ = 1;
  count_ = count;
  return true;
}

Fields Rows::Column(size_t column, size_t first_row) const {
  Fields fields = all_;
  fields.marks += (first_row * all_.stride) + (column * column_step_);
  fields.count = std::min(kBatchRows, count_ - first_row);
  return fields;
}

}  // namespace lakelet::csv
