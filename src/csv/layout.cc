#include "csv/layout.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "csv/detect_dialect.h"
#include "csv/evidence.h"
#include "csv/rows.h"

namespace lakelet::csv {
namespace {

using Records = std::span<const Head::Record>;

constexpr size_t kFirstReadBytes = size_t{16} << 10;
constexpr size_t kWantedRecords = 20;
constexpr size_t kPlentyBytes = size_t{1} << 20;

size_t AfterLine(std::string_view text, size_t from) {
  const size_t line_break = text.find_first_of("\r\n", from);
  if (line_break == std::string_view::npos) return text.size();
  return line_break + (text.substr(line_break, 2) == "\r\n" ? 2 : 1);
}

// The start of a file, split into records from `offset` on.
struct Start {
  std::string text;
  size_t offset = 0;
  Head head;
};

Start ReadStart(const Input& input, Options options) {
  Start start;
  for (size_t size = kFirstReadBytes;; size *= 4) {
    start.text = input.Start(size);
    const std::string_view text = start.text;
    start.offset = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (size_t line = 0; line < options.skip_lines.value_or(0) && start.offset < text.size();
         ++line) {
      start.offset = AfterLine(text, start.offset);
    }
    // Excel names the separator on a line of its own.
    const std::string_view rest = text.substr(start.offset);
    if (rest.starts_with("sep=") && rest.size() > 5 && IsLineBreak(rest[5])) {
      options.separator = options.separator.value_or(std::string(1, rest[4]));
      start.offset = AfterLine(text, start.offset);
    }
    const bool ends_file = text.size() < size;
    start.head = SplitInBestDialect(text.substr(start.offset), ends_file, options);
    const size_t wanted = size < kPlentyBytes ? kWantedRecords : 2;
    if (ends_file || start.head.records.size() >= wanted) return start;
    if (size > options.max_record_bytes) return start;
  }
}

// Some files that are not text would otherwise read as a column of nonsense.
void RefuseIfBinary(const Input& input, std::string_view text) {
  const auto refuse = [&](std::string_view what) {
    throw Error(ErrorKind::kInvalidData, "'{}' is not a CSV file: {}", input.Path(), what);
  };
  if (text.starts_with("PAR1\x15")) refuse("it is Parquet. Use read_parquet");
  if (text.starts_with("PK\x03\x04")) refuse("it is a zip archive or a workbook. Export it as CSV");
  if (text.substr(0, AfterLine(text, 0)).find('\0') != std::string_view::npos) {
    refuse("line 1 holds NUL bytes. If it is UTF-16 text, pass encoding='utf-16le'");
  }
}

bool IsYear(const std::string& cell) {
  return cell.size() == 4 && cell >= "1700" && cell <= "2199" &&
         std::ranges::all_of(cell, [](char byte) { return byte >= '0' && byte <= '9'; });
}

// Whether the first record is a header, judged by the types of those below. Nothing if they are all
// text, and so cannot tell.
std::optional<bool> LooksLikeHeader(Records records, const Spelling& spelling) {
  const auto observe = [&](Evidence& evidence, const std::string& cell) {
    if (!cell.empty() && !IsNullText(cell, false, spelling)) evidence.Observe(cell, spelling);
  };
  const std::vector<std::string>& first = records[0].cells;
  size_t names = 0;
  size_t values = 0;
  std::vector<std::string> years;
  for (size_t column = 0; column < first.size(); ++column) {
    Evidence below;
    bool years_below = true;
    for (const Head::Record& record : records.subspan(1)) {
      if (column >= record.cells.size() || record.is_faulty) continue;
      observe(below, record.cells[column]);
      years_below &= IsYear(record.cells[column]);
    }
    Evidence own;
    observe(own, first[column]);
    if (!own.HasValues() || below.IsSurelyText()) continue;
    own.Merge(below);
    if (own.IsSurelyText()) {
      names += below.HasValues() ? 1 : 0;
    } else {
      ++values;
      if (IsYear(first[column]) && !years_below) years.push_back(first[column]);
    }
  }
  const bool years_run = std::ranges::adjacent_find(years, std::greater_equal()) == years.end() ||
                         std::ranges::adjacent_find(years, std::less_equal()) == years.end();
  if (years.size() >= 2 && years.size() == values && years_run) return true;
  if (names + values == 0) return std::nullopt;
  return names >= values;
}

size_t FilledCells(const Head::Record& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

// How many records stand above the table. They are narrower than it, or are one cell padded with
// separators. They count as a title only if a header, or else a blank line, clearly follows.
size_t CountTitleRecords(const Head& head, const Spelling& spelling) {
  const size_t width = head.UsualWidth();
  const auto may_be_title = [&](const Head::Record& record) {
    const size_t filled = FilledCells(record);
    return record.cells.size() < width || filled == 0 ||
           (filled == 1 && width > 1 && !record.cells[0].empty());
  };
  const Records all = head.records;
  const Records table(std::ranges::find_if_not(all, may_be_title), all.end());
  const size_t count = all.size() - table.size();
  if (count == 0 || table.empty()) return 0;
  const bool is_set_apart = table[0].follows_blank_line || FilledCells(all[count - 1]) == 0;
  const bool is_title = LooksLikeHeader(table, spelling).value_or(is_set_apart);
  return is_title ? count : 0;
}

void DecideHeader(Records table, const Options& options, Layout& layout) {
  const auto is_given_name = [&](const std::string& cell) {
    return std::ranges::find(options.names, FoldCase(cell), FoldCase) != options.names.end();
  };
  if (options.header) {
    layout.has_header = *options.header;
    return;
  }
  const std::vector<std::string>& first = table[0].cells;
  const std::optional<bool> by_types = LooksLikeHeader(table, options.spelling);
  if (options.names.empty()) {
    layout.has_header = by_types.value_or(true);
    return;
  }
  const auto given = static_cast<size_t>(std::ranges::count_if(first, is_given_name));
  layout.has_header =
      given >= std::min(first.size(), options.names.size()) || by_types.value_or(given > 0);
  layout.header_is_doubtful = given == 0 && by_types != false;
}

std::vector<std::string> ColumnNames(std::vector<std::string> names, size_t width,
                                     const Options& options) {
  names.resize(width);
  std::ranges::copy(options.names, names.begin());
  std::unordered_set<std::string> taken;
  for (size_t column = 0; column < width; ++column) {
    if (names[column].empty()) {
      names[column] = fmt::format("column{:0{}}", column, fmt::formatted_size("{}", width - 1));
    }
    taken.insert(FoldCase(names[column]));
  }
  std::unordered_map<std::string, size_t> repeats;
  for (std::string& name : names) {
    size_t& repeat = repeats[FoldCase(name)];
    if (repeat++ == 0) continue;
    while (!taken.insert(FoldCase(fmt::format("{}_{}", name, repeat - 1))).second) ++repeat;
    name = fmt::format("{}_{}", name, repeat - 1);
  }
  return names;
}

size_t CountColumns(const Input& input, Records table, const Options& options) {
  size_t width = table[0].cells.size();
  if (options.null_padding) {
    for (const Head::Record& record : table) width = std::max(width, record.cells.size());
    width = std::max(width, options.names.size());
  }
  if (options.names_are_all_columns) return options.names.size();
  if (width < options.names.size()) {
    throw Error(ErrorKind::kInvalidData, "'{}' has {} columns, but {} names were given for them",
                input.Path(), width, options.names.size());
  }
  if (width > limits::kCsvColumns) {
    throw Error(ErrorKind::kLimit, "'{}' has {} columns, and the limit is {}", input.Path(), width,
                limits::kCsvColumns);
  }
  return width;
}

}  // namespace

std::string FoldCase(std::string_view name) {
  std::string folded(name);
  for (char& byte : folded)
    byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | ' ') : byte;
  return folded;
}

Layout DetectLayout(const Input& input, const Options& options) {
  const Start start = ReadStart(input, options);
  const Head& head = start.head;
  RefuseIfBinary(input, start.text);
  Layout layout{.dialect = head.dialect, .has_quoted_line_breaks = head.has_quoted_line_breaks};
  if (head.records.empty()) {
    // What there is may be an unfinished record, which the scan will report.
    const bool is_empty =
        start.text.find_first_not_of(" \t\r\n", start.offset) == std::string::npos;
    layout.preamble = start.text.substr(0, is_empty ? std::string::npos : start.offset);
    if (!is_empty)
      layout.names = ColumnNames({}, std::max<size_t>(1, options.names.size()), options);
    return layout;
  }

  const bool find_title = !options.skip_lines && options.header.value_or(true);
  const size_t title_records = find_title ? CountTitleRecords(head, options.spelling) : 0;
  const Records table = Records(head.records).subspan(title_records);
  const size_t width = CountColumns(input, table, options);
  DecideHeader(table, options, layout);
  // In a table of one column blank lines are rows, even at the top.
  const size_t table_offset = start.offset + (width > 1 || layout.has_header ? table[0].start : 0);
  layout.skipped_lines = table_offset > 0 ? input.LineAt(table_offset) - 1 : 0;
  layout.title_lines = title_records > 0 ? layout.skipped_lines : 0;
  const size_t first_line = layout.skipped_lines + 1;

  if (width == 1 && head.UsualWidth() > 1 && !options.separator && options.names.empty()) {
    throw Error(ErrorKind::kInvalidData,
                "'{}', line {}: this line has one column, but most below it have {}, separated by "
                "'{}'. If it is a title, pass skip=N for the N lines above the table; if the file "
                "has one column, pass delim=''",
                input.Path(), first_line, head.UsualWidth(), head.dialect.separator);
  }
  if (layout.has_header) {
    const auto not_utf8 = std::ranges::find_if_not(table[0].cells, IsUtf8);
    if (not_utf8 != table[0].cells.end()) {
      throw Error(ErrorKind::kInvalidData, "'{}', line {}, column {}: {}. {}", input.Path(),
                  first_line, not_utf8 - table[0].cells.begin() + 1, kNotUtf8, kNameTheEncoding);
    }
  }
  layout.names =
      ColumnNames(layout.has_header ? table[0].cells : std::vector<std::string>(), width, options);
  layout.preamble =
      start.text.substr(0, layout.has_header ? start.offset + table[0].end : table_offset);
  layout.usual_record_bytes = (table.back().end - table[0].start) / table.size();
  const std::string_view first_record(start.text.data(), start.offset + table[0].end);
  if (first_record.ends_with('\r')) layout.line_end = "\r";
  if (first_record.ends_with("\r\n")) layout.line_end = "\r\n";
  return layout;
}

}  // namespace lakelet::csv
