#include "csv/detect_dialect.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "csv/header.h"
#include "csv/title.h"

namespace lakelet::csv {
namespace {

// In a tie the earlier wins: it is the less likely to stand in text.
constexpr std::array kSeparators = {"\t", ";", ",", "|"};

size_t Faults(const Head& head) {
  return std::ranges::count_if(head.lines, &Line::is_faulty) + (head.ends_in_quotes ? 1 : 0);
}

size_t Total(Lines lines, size_t Line::* count) {
  size_t total = 0;
  for (const Line& line : lines) total += line.*count;
  return total;
}

size_t CountOfWidth(Lines lines, size_t width) {
  return std::ranges::count(lines, width, &Line::Width);
}

// Whether a space follows the separators. Under a header that has none, the spaces may be part of
// the values, unless quotes come after them.
bool IsSpaced(const Head& head) {
  const Lines all = head.lines;
  const Lines lines(
      std::ranges::find_if(all, [](const Line& line) { return line.spaced + line.unspaced > 0; }),
      all.end());
  if (lines.empty() || Total(lines.subspan(1), &Line::unspaced) * 10 > Total(lines, &Line::spaced))
    return false;
  return lines[0].unspaced == 0 || std::ranges::any_of(lines, [](const Line& line) {
           return std::ranges::any_of(line.with_outer_spaces, [&](size_t cell) {
             return line.cells[cell].starts_with('"');
           });
         });
}

// Apostrophes are quotes if they pair up within lines, and either mend the table or enclose every
// value of some column. So `'tis` and `dogs'` stay text.
bool HasSingleQuotes(const Head& plain, const Head& single) {
  if (Faults(single) > 0 || single.has_quoted_line_breaks) return false;
  const size_t quoted_lines =
      single.lines.size() - std::ranges::count(single.lines, 0, &Line::quoted);
  if (quoted_lines == 0) return false;
  return CountOfWidth(single.lines, single.UsualWidth()) >
             CountOfWidth(plain.lines, plain.UsualWidth()) ||
         single.lines[0].quoted == single.lines[0].Width() ||
         (quoted_lines >= 2 && quoted_lines + 1 >= single.lines.size());
}

// Splits a text with one separator, and finds the rest of its dialect.
class Splitter {
 public:
  Splitter(std::string_view text, bool ends_file, const Options& options)
      : text_(text), ends_file_(ends_file), options_(options) {}

  Head With(std::string separator) const {
    Dialect dialect{.separator = std::move(separator),
                    .quote = options_.quote.value_or('"'),
                    .comment = options_.comment,
                    .trims = options_.trim.value_or(false)};
    Head head = WithBestEscape(dialect);
    if (!options_.trim && IsSpaced(head)) {
      dialect.trims = true;
      head = WithBestEscape(dialect);
    }
    const auto opens_with_apostrophe = [](const Line& line) {
      return std::ranges::any_of(line.cells,
                                 [](const auto& cell) { return cell.starts_with('\''); });
    };
    if (options_.quote || Total(head.lines, &Line::quoted) > 0 ||
        std::ranges::none_of(head.lines, opens_with_apostrophe)) {
      return head;
    }
    dialect.quote = '\'';
    Head single = WithBestEscape(dialect);
    return HasSingleQuotes(head, single) ? std::move(single) : std::move(head);
  }

 private:
  Head WithBestEscape(Dialect dialect) const {
    dialect.escape = options_.escape.value_or(dialect.quote);
    Head doubled = Head::Split(text_, ends_file_, dialect, options_.spelling);
    if (options_.escape || Faults(doubled) == 0 || text_.find('\\') == std::string_view::npos) {
      return doubled;
    }
    dialect.escape = '\\';
    Head backslashed = Head::Split(text_, ends_file_, dialect, options_.spelling);
    return Faults(backslashed) < Faults(doubled) ? std::move(backslashed) : std::move(doubled);
  }

  std::string_view text_;
  bool ends_file_;
  const Options& options_;
};

double ShareOfValues(Lines lines) {
  size_t values = 0;
  for (const Line& line : lines) values += std::ranges::count_if(line.kinds, IsValue);
  return static_cast<double>(values) / static_cast<double>(1 + Total(lines, &Line::filled));
}

// Whether the commas under a line that has none are those of numbers such as `3,50`.
bool IsColumnOfNumbers(const Head& head, std::string_view text, const Spelling& spelling) {
  const Lines rows = Lines(head.lines).subspan(1);
  return head.lines[0].Width() == 1 && !IsRemark(head.lines[0].cells[0]) && !rows.empty() &&
         !rows[0].follows_blank_line && std::ranges::all_of(rows, [&](const Line& row) {
           const std::string_view whole = text.substr(row.start, row.end - row.start);
           return KindOf(whole.substr(0, whole.find_first_of("\r\n")), spelling) != CellKind::kText;
         });
}

// Higher is more like a table. Nothing if the separator does not make one.
using Score = std::optional<std::tuple<bool, int, double, double, size_t>>;

Score ScoreOf(const Head& head, const Options& options) {
  const size_t width = head.TableWidth();
  if (width == 1) return std::nullopt;
  const Lines all = head.lines;
  const Lines table = all.subspan(CountTitleLines(head));
  const auto is_regular = [&](const Line& line) {
    return line.Width() == width && !line.is_faulty;
  };
  const auto regular = static_cast<size_t>(std::ranges::count_if(table, is_regular));
  const bool has_start =
      table[0].Width() > 1 && (table.size() == all.size() || 2 * regular >= table.size());
  if (!has_start && head.UsualWidth() == 1) return std::nullopt;

  // Best is a table that fills the file, and next one that is unbroken between a title and notes.
  const bool is_unbroken =
      2 * regular >= all.size() && std::ranges::all_of(table.first(regular), is_regular);
  const int soundness = regular == all.size() ? 2 : (is_unbroken ? 1 : 0);
  // A separator that the header has too is worth more than one that only some values have.
  const double share = static_cast<double>(regular) / static_cast<double>(all.size());
  const double bonus =
      (has_start ? 0.25 : 0) + (has_start && IsHeaderSign(FindHeaderSign(table)) ? 0.25 : 0);
  return {{options.names_are_all_columns && width == options.names.size(), soundness, share + bonus,
           ShareOfValues(all), width}};
}

// Spaces separate only in an unbroken table, all of whose columns but perhaps one are numbers.
bool IsTableOfNumbers(const Head& head) {
  const size_t width = head.UsualWidth();
  if (width == 1 || head.lines.size() < 2 || CountOfWidth(head.lines, width) < head.lines.size()) {
    return false;
  }
  const auto numbers = static_cast<size_t>(
      std::ranges::count(ColumnKinds(Lines(head.lines).subspan(1), width), CellKind::kNumber));
  return numbers >= std::max<size_t>(2, width - 1);
}

}  // namespace

Head SplitInBestDialect(std::string_view text, bool ends_file, const Options& options) {
  const Splitter splitter(text, ends_file, options);
  if (options.separator) return splitter.With(*options.separator);
  Head best;
  Score best_score;
  for (const char* separator : kSeparators) {
    if (text.find(*separator) == std::string_view::npos) continue;
    Head head = splitter.With(separator);
    if (head.lines.empty()) continue;
    if (*separator == ',' && IsColumnOfNumbers(head, text, options.spelling)) continue;
    if (const Score score = ScoreOf(head, options); score > best_score) {
      best = std::move(head);
      best_score = score;
    }
  }
  if (best_score) return best;
  if (options.names.size() > 1) return splitter.With(",");
  Head whole = splitter.With("");
  if (options.names.empty() && ColumnKinds(whole.lines, 1)[0] == CellKind::kText) {
    if (Head spaced = splitter.With(" "); IsTableOfNumbers(spaced)) return spaced;
  }
  return whole;
}

}  // namespace lakelet::csv
