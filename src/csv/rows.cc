#include "csv/rows.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <cstring>

namespace lakelet::csv {
namespace {

// Whether the same `Bytes` stand at every `stride`th mark and, with `kNeedsText`, whether each of
// those marks after the first ends a record that has more than marks.
template <class Bytes, bool kNeedsText>
bool AllEqual(const char* text, const uint32_t* mark, size_t stride, size_t count) {
  const auto load = [&](uint32_t offset) {
    Bytes bytes;
    std::memcpy(&bytes, text + offset, sizeof bytes);
    return bytes;
  };
  const Bytes first = load(*mark);
  const auto step = static_cast<uint32_t>(stride);
  uint32_t if_empty = 0;
#pragma GCC unroll 8
  for (size_t row = 0; row < count; ++row, mark += stride) {
    const uint32_t end = *mark;
    if (load(end) != first || (kNeedsText && end == if_empty)) return false;
    if_empty = end + step;
  }
  return true;
}

// Whether a field whose quotes do not pair up can be read in only one way: as `"12" pan"` or
// `"say "hi" now"` in quotes, or as `"Hello" he said` in none. One with a line break has more
// likely swallowed the next row, and `"a" or "b"` could be either.
bool HasOnlyStrayQuotes(std::string_view field, const Dialect& dialect) {
  if (std::ranges::any_of(field, IsLineBreak)) return false;
  const bool is_odd = std::ranges::count(field, dialect.quote) % 2 == 1;
  if (!IsQuoted(field, dialect)) return !is_odd;
  // In `"abc,"def"` the first field lacks its closing quote.
  const size_t second = field.find(dialect.quote, 1);
  const std::string_view before = field.substr(0, second);
  if (dialect.escape == dialect.quote && before.ends_with('\\')) return false;
  if (!dialect.separator.empty() && before.ends_with(dialect.separator)) return false;
  return is_odd || second == 1 || before.ends_with(' ') || before.ends_with('(') ||
         before.ends_with('=');
}

// Finds what is wrong with a record, and what can be put right.
class Checker {
 public:
  Checker(const Layout& layout, const Options& options)
      : layout_(layout), options_(options), columns_(layout.names.size()) {}

  std::optional<Problem> Check(const RecordWalker& record, bool may_be_cut) {
    const size_t count = record.FieldCount();
    const std::string_view start = record.Field(0);
    size_t extra = columns_;
    while (extra < count && IsEmptyField(record.Field(extra), layout_.dialect)) ++extra;
    is_short_ = count < layout_.least_fields;
    is_long_ = extra < count;

    for (const size_t field : record.FaultyFields()) {
      if (options_.strict != true && !is_short_ && !is_long_ &&
          HasOnlyStrayQuotes(record.Field(field), layout_.dialect)) {
        continue;
      }
      return Problem{record.Field(field), field, "text follows the closing quote",
                     "Double each quote inside a quoted value, or pass escape='\\' if the file "
                     "escapes them so, or quote='' if it quotes nothing"};
    }
    if (is_short_ && may_be_cut && options_.null_padding != true) {
      return Problem{start, count,
                     fmt::format("the file ends after {} of {} columns, so it may be cut off",
                                 count, columns_),
                     "Fetch or write it again. If it is whole, pass null_padding=true to fill the "
                     "line with NULL, or skip_footer=1 to leave it out"};
    }
    if (is_short_ && !layout_.pads_short_lines) {
      return Problem{start, count,
                     fmt::format("the line ends after {} of {} columns", count, columns_),
                     "Pass null_padding=true to fill short lines with NULL, or ignore_errors=true "
                     "to skip them"};
    }
    if (is_long_ && options_.strict != false) {
      return Problem{start, extra,
                     fmt::format("the line has {} columns instead of {}", count, columns_),
                     "Quote any value that holds the separator. Or pass null_padding=true to add "
                     "the columns of the first lines, skip=N if the table starts further down, or "
                     "ignore_errors=true to skip such lines"};
    }
    // Otherwise only the columns that are decoded are checked for this.
    for (size_t field = 0; options_.ignore_errors && field < count; ++field) {
      if (!IsUtf8(record.Field(field)))
        return Problem{start, field, std::string(kNotUtf8), kNameTheEncoding};
    }
    return std::nullopt;
  }

  // For the record that has just passed.
  void NoteMends(const RecordWalker& record, uint64_t offset, Mends& mends) const {
    if (is_short_) mends.Add(Mend::kPadded, offset);
    if (is_long_) mends.Add(Mend::kDroppedFields, offset);
    if (record.FaultyField()) mends.Add(Mend::kKeptQuotes, offset);
  }

 private:
  const Layout& layout_;
  const Options& options_;
  const size_t columns_;
  bool is_short_ = false;
  bool is_long_ = false;
};

}  // namespace

bool IsUtf8(std::string_view text) {
  return simdutf::validate_utf8(text.data(), text.size());
}

void Rows::Split(const IndexedText& text, const Layout& layout, const Options& options,
                 bool may_be_cut, const std::function<void(const Problem&)>& reject) {
  const IndexSummary& summary = text.Summary();
  const Dialect& dialect = layout.dialect;
  const size_t columns = layout.names.size();
  const bool skips_empty_rows = layout.skipped_empty_rows == EmptyRows::kAll;
  // Trimming may uncover quotes that the scanner took for text.
  all_ = {.text = text.Bytes(),
          .may_have_quotes = summary.has_quotes || (dialect.trims && dialect.quote != 0),
          .may_have_escapes = summary.has_escapes || !summary.faults.empty() ||
                              (dialect.trims && dialect.quote != 0)};
  count_ = 0;
  if (!mends_.Empty()) mends_ = {};
  if (summary.marks == 0) return;
  if (summary.faults.empty() && summary.comments.empty() && dialect.separator.size() <= 1 &&
      (!options.ignore_errors || IsUtf8(text.WholeRecords())) &&
      SplitRegular(text, layout.fields, skips_empty_rows)) {
    if (dialect.trims) TrimFields(layout.fields);
    if (AreEmpty(columns, layout.fields) && !(dialect.trims && skips_empty_rows && HasEmptyRow()))
      return;
  }

  bounds_.clear();
  Checker checker(layout, options);
  const size_t base = text.Text().data() - text.Bytes();
  const uint32_t end = text.Marks()[summary.marks] + 1;

  for (RecordWalker record(text, dialect); record.Next();) {
    if (record.IsComment() || ((columns > 1 || skips_empty_rows) && record.IsBlank())) continue;
    if (skips_empty_rows && record.IsEmptyRow()) {
      mends_.Add(Mend::kSkippedEmpty, record.Start() - base);
      continue;
    }
    if (const auto problem = checker.Check(record, may_be_cut && record.End() == end)) {
      reject(*problem);
      continue;
    }
    checker.NoteMends(record, record.Start() - base, mends_);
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

void Rows::TrimFields(size_t fields) {
  bounds_.resize(count_ * fields * 2);
  uint32_t* out = bounds_.data();
  const auto is_space = [text = all_.text](uint32_t at) {
    return text[at] == ' ' || text[at] == '\t';
  };
  for (const uint32_t* row = all_.marks; out != bounds_.data() + bounds_.size();
       row += all_.stride) {
    for (size_t field = 0; field < fields; ++field) {
      uint32_t start = row[field] + 1;
      uint32_t end = row[field + 1];
      while (start < end && is_space(start)) ++start;
      while (start < end && is_space(end - 1)) --end;
      *out++ = start - 1;
      *out++ = end;
    }
  }
  all_.marks = bounds_.data();
  all_.stride = 2 * fields;
  column_step_ = 2;
}

// For regular records: whether none has text in the fields from `first` on.
bool Rows::AreEmpty(size_t first, size_t fields) const {
  const uint32_t* row = all_.marks;
  for (size_t index = 0; index < count_ && first < fields; ++index, row += all_.stride) {
    for (size_t field = first; field < fields; ++field) {
      if (row[field * column_step_] + 1 != row[(field * column_step_) + 1]) return false;
    }
  }
  return true;
}

// For trimmed records.
bool Rows::HasEmptyRow() const {
  for (const uint32_t* row = all_.marks; row != all_.marks + (count_ * all_.stride);
       row += all_.stride) {
    size_t at = 0;
    while (at < all_.stride && row[at] + 1 == row[at + 1]) at += 2;
    if (at == all_.stride) return true;
  }
  return false;
}

// The usual case, in which the marks serve as they are: every record has this many fields and the
// same line end. That is so if such a line end stands at each expected mark, and there are no
// others.
bool Rows::SplitRegular(const IndexedText& text, size_t fields, bool needs_text) {
  const IndexSummary& summary = text.Summary();
  if (summary.marks < fields) return false;
  const char* bytes = text.Bytes();
  const uint32_t* first_end = text.Marks() + fields;
  const bool crlf = summary.marks > fields && std::string_view(bytes + *first_end, 2) == "\r\n";
  const size_t stride = fields + (crlf ? 1 : 0);
  const size_t count = summary.marks / stride;
  const auto all_equal = crlf ? (needs_text ? AllEqual<uint16_t, true> : AllEqual<uint16_t, false>)
                              : (needs_text ? AllEqual<uint8_t, true> : AllEqual<uint8_t, false>);
  const bool starts_empty = *first_end - text.Marks()[0] == fields;
  const bool regular = !(needs_text && starts_empty) && IsLineBreak(bytes[*first_end]) &&
                       count * stride == summary.marks &&
                       summary.line_breaks == count * (crlf ? 2 : 1) &&
                       all_equal(bytes, first_end, stride, count);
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
