#include "csv/layout.h"

#include <algorithm>

#include "base/error.h"
#include "csv/detect_dialect.h"
#include "csv/ending.h"
#include "csv/header.h"
#include "csv/rows.h"
#include "csv/title.h"
#include "csv/wording.h"

namespace lakelet::csv {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kFirstReadBytes = size_t{16} << 10;
constexpr size_t kWantedLines = 20;
constexpr size_t kPlentyBytes = size_t{1} << 20;
constexpr size_t kUnnamedColumnBytes = size_t{4} << 20;  // searched for a value in such a column

size_t AfterLine(std::string_view text, size_t from) {
  const size_t line_break = text.find_first_of("\r\n", from);
  if (line_break == std::string_view::npos) return text.size();
  return line_break + (text.substr(line_break, 2) == "\r\n" ? 2 : 1);
}

size_t AfterSkippedLines(const Input& input, std::string_view text, size_t lines) {
  if (const auto& sheet = input.Sheet()) {
    return std::min(lines < sheet->row_starts.size() ? sheet->row_starts[lines] : SIZE_MAX,
                    text.size());
  }
  size_t offset = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (size_t line = 0; line < lines && offset < text.size(); ++line) {
    offset = AfterLine(text, offset);
  }
  return offset;
}

// Excel names the separator on a line of its own, which it pads or quotes if the file is saved
// again.
std::optional<char> NamedSeparator(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const bool is_quoted = line.size() == 7 && line.front() == '"' && line.back() == '"';
  if (is_quoted) line = line.substr(1, 5);
  if (line.size() < 5 || FoldCase(line.substr(0, 4)) != "sep=" || line[4] == '"')
    return std::nullopt;
  return line.find_first_not_of(line[4], 5) == line.npos ? std::optional(line[4]) : std::nullopt;
}

// The start of a file, split into lines from `offset` on.
struct Start {
  std::string text;
  bool ends_file = false;
  bool names_separator = false;
  size_t offset = 0;
  Head head;
};

Start ReadStart(const Input& input, Options options) {
  if (input.Sheet()) {
    options.separator = ",";
    options.quote = options.escape = '"';
    options.trim = options.trim.value_or(false);
  }
  Start start;
  for (size_t size = kFirstReadBytes;; size *= 4) {
    start.text = input.Start(size);
    const std::string_view text = start.text;
    start.offset = AfterSkippedLines(input, text, options.skip_lines.value_or(0));
    if (const auto named =
            input.Sheet() ? std::nullopt : NamedSeparator(text.substr(start.offset))) {
      start.names_separator = true;
      options.separator = options.separator.value_or(std::string(1, *named));
      start.offset = AfterLine(text, start.offset);
    }
    start.ends_file = text.size() < size;
    start.head = SplitInBestDialect(text.substr(start.offset), start.ends_file, options);
    const size_t wanted = size < kPlentyBytes ? kWantedLines : 2;
    if (start.ends_file || start.head.lines.size() >= wanted) return start;
    if (size + (kFirstReadBytes / 2) >= start.offset + options.max_record_bytes) return start;
  }
}

// Some files that are not text would otherwise read as a column of nonsense.
void RefuseIfBinary(const Input& input, std::string_view text) {
  const auto refuse = [&](std::string_view what) {
    throw Error(ErrorKind::kInvalidData, "'{}' is not a CSV file: {}", input.Path(), what);
  };
  if (text.starts_with("PAR1\x15")) refuse("it is Parquet. Use read_parquet");
  if (text.starts_with("PK\x03\x04")) refuse("it is a compressed workbook or archive. Unpack it");
  if (text.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("it is an .xls workbook, or one with a password. Save it as .xlsx without one");
  }
  if (text.substr(0, AfterLine(text, 0)).find('\0') != std::string_view::npos) {
    refuse("line 1 holds NUL bytes. If it is UTF-16 text, pass encoding='utf-16le'");
  }
}

class Detector {
 public:
  Detector(const Input& input, const Options& options)
      : input_(input), options_(options), start_(ReadStart(input, options)), head_(start_.head) {
    RefuseIfBinary(input, start_.text);
    if (input.Sheet()) layout_.notices = input.Sheet()->notices;
    layout_.dialect = head_.dialect;
    layout_.has_quoted_line_breaks = head_.has_quoted_line_breaks;
  }

  Layout Run() && {
    if (head_.lines.empty()) {
      // What there is may be an unfinished record, which the scan will report.
      const bool is_empty = !head_.ends_in_quotes && start_.ends_file;
      layout_.preamble = start_.text.substr(0, is_empty ? std::string::npos : start_.offset);
      layout_.fields = is_empty ? 0 : std::max<size_t>(1, options_.names.size());
      if (!is_empty) layout_.names = ColumnNames({}, layout_.fields, options_);
      layout_.least_fields = layout_.fields;
      layout_.looks.resize(layout_.fields);
      return std::move(layout_);
    }
    const bool find_title = !options_.skip_lines && options_.header.value_or(true);
    title_ = Lines(head_.lines).first(find_title ? CountTitleLines(head_) : 0);
    table_ = Lines(head_.lines).subspan(title_.size());
    ExplainDialect();
    FindHeader();
    PlaceTable();
    NameColumns();
    LookAtRows();
    layout_.skipped_empty_rows = ChooseEmptyRows();
    return std::move(layout_);
  }

 private:
  Lines Header() const { return table_.first(layout_.header_lines); }
  Lines Body() const { return table_.subspan(layout_.header_lines); }
  uint64_t NumberOf(const Line& line) const { return input_.LineAt(start_.offset + line.start); }

  void ExplainDialect() {
    const Dialect& dialect = head_.dialect;
    const auto explain = [&](bool applies, const char* reason) {
      if (applies && !input_.Sheet()) layout_.reasons.emplace_back(reason);
    };
    const bool is_detected = !options_.separator && !start_.names_separator;
    explain(!options_.separator && start_.names_separator, "a `sep=` line names the separator");
    explain(is_detected && dialect.separator.empty(), "no separator makes a table of the lines");
    explain(is_detected && !dialect.separator.empty(),
            "no other separator makes as regular a table of the first lines");
    if (!options_.quote && dialect.quote == '\'') {
      layout_.notices.emplace_back("took apostrophes for quotes. Pass quote='\"' if they are text");
    }
    explain(!options_.escape && dialect.escape == '\\', "quotes pair up only with \\ as an escape");
    explain(!options_.trim && dialect.trims, "a space follows each separator, and is left out");
  }

  void FindHeader() {
    const HeaderSign sign = FindHeaderSign(table_);
    bool has_header = options_.header.value_or(sign != HeaderSign::kValues);
    bool is_doubtful = !options_.header && sign == HeaderSign::kLoneYear;
    if (!options_.header && !options_.names.empty()) {
      const auto given =
          static_cast<size_t>(std::ranges::count_if(table_[0].cells, [&](const std::string& cell) {
            return std::ranges::count(options_.names, FoldCase(cell), FoldCase) > 0;
          }));
      has_header = given >= std::min(table_[0].Width(), options_.names.size()) ||
                   (sign == HeaderSign::kNone ? given > 0 : IsHeaderSign(sign));
      is_doubtful = given == 0 && sign != HeaderSign::kValues;
    } else if (!options_.header) {
      layout_.reasons.emplace_back(ReasonFor(sign));
    }
    if (is_doubtful) {
      layout_.notices.push_back(fmt::format("took line {} for {}. If it is not, pass header={}",
                                            NumberOf(table_[0]), has_header ? "a header" : "a row",
                                            !has_header));
    }
    if (!has_header) return;
    if (sign == HeaderSign::kNone && !options_.skip_lines && table_.size() > 2 &&
        table_[0].IsLoneText() && table_[1].filled > 1) {
      layout_.notices.push_back(fmt::format(
          "line {0} names only one column. If it is a title, pass skip={0}", NumberOf(table_[0])));
    }
    const size_t lines = options_.header_lines    ? *options_.header_lines
                         : options_.names.empty() ? CountHeaderLines(table_)
                                                  : 1;
    layout_.header_lines = std::min(lines, table_.size());
    if (lines == 1 || options_.header_lines) return;
    const std::optional<size_t> only = FindLineOfNames(Header());
    layout_.notices.push_back(
        fmt::format("took {} for the header, and {}. Pass header_rows=1 if the rows start sooner",
                    LineSpan(NumberOf(table_[0]), NumberOf(Header().back())),
                    only ? fmt::format("the names from line {}", NumberOf(table_[*only]))
                         : "joined each column's names"));
  }

  static const char* ReasonFor(HeaderSign sign) {
    switch (sign) {
      case HeaderSign::kNone:
        return "every column is text, so the first line is taken for a header";
      case HeaderSign::kValues:
        return "the first line has values like those below, so it is no header";
      case HeaderSign::kWords:
        return "the header has words where the rows have numbers, dates or booleans";
      default:
        return "the header has years, or running numbers, unlike the rows";
    }
  }

  void PlaceTable() {
    // In a table of one column blank lines are rows, even at the top.
    const bool from_first_line = table_[0].Width() > 1 || layout_.HasHeader() || !title_.empty();
    const size_t offset = start_.offset + (from_first_line ? table_[0].start : 0);
    layout_.skipped_lines = offset > 0 ? input_.LineAt(offset) - 1 : 0;
    layout_.preamble =
        start_.text.substr(0, layout_.HasHeader() ? start_.offset + Header().back().end : offset);
    layout_.usual_record_bytes = (table_.back().end - table_[0].start) / table_.size();
    const std::string_view first(start_.text.data(), start_.offset + table_[0].end);
    if (first.ends_with('\r')) layout_.line_end = "\r";
    if (first.ends_with("\r\n")) layout_.line_end = "\r\n";
    if (title_.empty()) return;
    const auto text = std::ranges::find_if(title_, &Line::filled);
    layout_.notices.insert(
        layout_.notices.begin(),
        fmt::format("skipped {} above the table{}. Pass skip=N to choose how many",
                    LineSpan(1, layout_.skipped_lines),
                    text == title_.end() ? "" : " as a title: " + Excerpt(text->FirstText())));
  }

  void NameColumns() {
    const size_t first_line = layout_.skipped_lines + 1;
    layout_.least_fields = CountColumns();
    const size_t width = AddUnnamedColumns(layout_.least_fields);
    if (width > limits::kCsvColumns) {
      throw Error(ErrorKind::kLimit, "'{}' has more than {} columns", input_.Path(),
                  limits::kCsvColumns);
    }
    if (width == 1 && head_.UsualWidth() > 1 && table_[0].Width() == 1 && !options_.separator &&
        !start_.names_separator && options_.names.empty() &&
        std::ranges::any_of(table_, [](const Line& line) { return line.used > 1; })) {
      throw Error(ErrorKind::kInvalidData,
                  "'{}', line {}: this line has one column, but most below it have {}, separated "
                  "by '{}'. If it is a title, pass skip=N for the N lines above the table; if the "
                  "file has one column, pass delim=''",
                  input_.Path(), first_line, head_.UsualWidth(), head_.dialect.separator);
    }
    std::vector<std::string> names;
    if (layout_.HasHeader()) names = HeaderNames(Header());
    if (const auto bad = std::ranges::find_if_not(names, IsUtf8); bad != names.end()) {
      throw Error(ErrorKind::kInvalidData, "'{}', line {}, column {}: {}. {}", input_.Path(),
                  first_line, bad - names.begin() + 1, kNotUtf8, kNameTheEncoding);
    }
    layout_.names = ColumnNames(std::move(names), width, options_);
    const size_t usual = head_.UsualWidth();
    const bool rest_is_empty = std::ranges::all_of(
        Body(), [&](const Line& row) { return row.Width() != usual || row.used <= width; });
    layout_.fields = rest_is_empty ? std::max(width, usual) : width;
    // A table that is given more columns than its file has is a mistake, not a file of short lines.
    layout_.pads_short_lines =
        options_.null_padding.value_or(options_.strict != true && !options_.ignore_errors &&
                                       std::max(usual, table_[0].Width()) >= layout_.least_fields);
  }

  size_t CountColumns() {
    if (options_.names_are_all_columns) return options_.names.size();
    size_t width = table_[0].Width();
    // Names may be given for columns that the header lacks.
    if (options_.names.size() > width)
      width = std::max(width, std::min(options_.names.size(), head_.UsualWidth()));
    if (options_.null_padding == true) {
      for (const Line& line : table_) width = std::max(width, line.Width());
      width = std::max(width, options_.names.size());
    } else if (const size_t used = CountUsedColumns(width); used < width) {
      layout_.reasons.push_back(
          fmt::format("empty columns at the end with no name are left out ({})", width - used));
      width = used;
    }
    if (width < options_.names.size()) {
      throw Error(ErrorKind::kInvalidData, "'{}' has {} columns, but {} names were given for them",
                  input_.Path(), width, options_.names.size());
    }
    return width;
  }

  // Rows may have more values than the header has names. That is so of them all, or else a
  // separator inside a value, which would shift the rest, must be out of the question.
  size_t AddUnnamedColumns(size_t named) {
    if (named == 1 || !layout_.HasHeader() || !options_.names.empty() || options_.ignore_errors ||
        options_.strict)
      return named;
    const std::vector<CellKind> kinds = ColumnKinds(Body(), named);
    const Line* first = nullptr;
    size_t width = named;
    bool are_all_long = true;
    bool are_all_clear = true;
    for (const Line& row : Body()) {
      if (row.filled <= 1 && row.used <= named) continue;
      if (IsRemark(row.cells[0]) && row.Width() != head_.UsualWidth()) continue;
      are_all_long &= row.Width() > named && row.Width() == head_.UsualWidth() && !row.is_faulty;
      if (row.used <= named) continue;
      if (first == nullptr) first = &row;
      width = std::max(width, row.used);
      const bool may_be_one_number =
          head_.dialect.separator == "," && FamilyOf(row.kinds[named]) == CellKind::kNumber;
      are_all_clear &= IsValue(kinds.back()) && IsValue(row.kinds[named - 1]) &&
                       Fit::Of(row, kinds).others == 0 && !may_be_one_number;
    }
    if (first == nullptr || (!are_all_long && !are_all_clear)) return named;
    layout_.notices.push_back(
        fmt::format("line {} has more values than the header has names, so the last columns are "
                    "numbered. Check that each name is over its values, or pass names",
                    NumberOf(*first)));
    return width;
  }

  // How many of `width` columns there are, up to the last with a name or a value.
  size_t CountUsedColumns(size_t width) const {
    size_t used = std::max({size_t{1}, options_.names.size(), options_.least_columns});
    for (const Line& line : table_) used = std::max(used, line.used);
    if (used >= width) return width;
    IndexedText text;
    text.Assign(std::string_view(input_.Start(start_.text.size() + kUnnamedColumnBytes))
                    .substr(start_.offset + table_[0].start));
    if (text.Text().size() < kUnnamedColumnBytes) text.EndFile();
    text.Index(head_.dialect);
    for (RecordWalker record(text, head_.dialect); used < width && record.Next();) {
      for (size_t field = used; field < record.FieldCount(); ++field) {
        if (!IsEmptyField(record.Field(field), head_.dialect)) used = field + 1;
      }
    }
    return std::min(used, width);
  }

  void LookAtRows() {
    const size_t width = layout_.names.size();
    for (const CellKind kind : ColumnKinds(Body(), width)) layout_.looks.push_back({kind});
    size_t remarks = 0;
    for (const Line& row : Body()) {
      if (row.filled == width && IsRemark(row.cells[0])) ++remarks;
      if (row.filled > 1)
        layout_.most_first_words = std::max(layout_.most_first_words, CountWords(row.cells[0]));
      for (const size_t column : row.with_outer_spaces) {
        if (column < width) layout_.looks[column].has_outer_spaces = true;
      }
    }
    layout_.rows_start_like_notes = remarks > 0 && (IsRemark(Body()[0].cells[0]) || remarks > 3);
  }

  EmptyRows ChooseEmptyRows() {
    if (options_.skip_empty_rows)
      return *options_.skip_empty_rows ? EmptyRows::kAll : EmptyRows::kNone;
    const size_t width = layout_.names.size();
    if (width == 1) return input_.Sheet() ? EmptyRows::kAll : EmptyRows::kNone;
    const bool is_as_we_write = layout_.line_end == "\n" && layout_.skipped_lines == 0 &&
                                !start_.text.starts_with(kByteOrderMark) && !head_.dialect.trims;
    if (!is_as_we_write) return EmptyRows::kAll;
    if (options_.names_are_all_columns) return EmptyRows::kNone;
    if (EndsInEmptyRows(input_, head_.dialect)) return EmptyRows::kAll;
    const auto has_null = [&](const Line& row) {
      const bool may_be_note = row.IsLoneText() && CountWords(row.FirstText()) > 2;
      return row.Width() >= width && row.filled < width && !row.is_empty_row && !may_be_note &&
             !IsRemark(row.FirstText());
    };
    layout_.rows_have_nulls =
        std::ranges::any_of(Body(), has_null) || std::ranges::all_of(Body(), &Line::is_empty_row);
    const auto is_null_row = [&](const Line& row) { return row.is_empty_row && row.Width() > 1; };
    const auto null_row = std::ranges::find_if(Body(), is_null_row);
    if (!layout_.rows_have_nulls && std::any_of(null_row, Body().end(), [](const Line& row) {
          return !row.is_empty_row && !row.IsLoneText();
        })) {
      layout_.notices.push_back(
          fmt::format("nothing but separators in line {}: read as a row of NULLs. Pass "
                      "skip_empty_rows=true to skip such lines",
                      NumberOf(*null_row)));
    }
    return EmptyRows::kSeveralAtEnd;
  }

  const Input& input_;
  const Options& options_;
  const Start start_;
  const Head& head_;
  Lines title_;
  Lines table_;
  Layout layout_;
};

}  // namespace

Layout DetectLayout(const Input& input, const Options& options) {
  return Detector(input, options).Run();
}

}  // namespace lakelet::csv
