#include "csv/head.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/limits.h"

namespace lakelet::csv {
namespace {

std::map<size_t, size_t> CountByWidth(Lines lines) {
  std::map<size_t, size_t> counts;
  for (const Line& line : lines) ++counts[line.Width()];
  return counts;
}

}  // namespace

Line Line::Of(const RecordWalker& record, const Dialect& dialect, const Spelling& spelling) {
  Line line{.start = record.Start(),
            .end = record.End(),
            .is_empty_row = record.IsEmptyRow(),
            .is_faulty = record.FaultyField().has_value()};
  // No table is wider, so more cells would tell nothing.
  const size_t count = std::min<size_t>(record.FieldCount(), limits::kCsvColumns + 1);
  line.cells.reserve(count);
  line.kinds.reserve(count);
  std::string scratch;
  for (size_t index = 0; index < count; ++index) {
    const std::string_view field = record.Field(index);
    const std::string& cell = line.cells.emplace_back(
        IsEmptyField(field, dialect) ? "" : TrimSpaces(Unquote(field, dialect, scratch)));
    line.kinds.push_back(KindOf(cell, spelling));
    line.quoted += IsQuoted(field, dialect) ? 1 : 0;
    if (cell.empty()) continue;
    ++line.filled;
    if (TrimSpaces(field).size() < field.size()) line.with_outer_spaces.push_back(index);
    line.used = index + 1;
    if (index > 0 && field[0] != dialect.quote) ++(field[0] == ' ' ? line.spaced : line.unspaced);
  }
  return line;
}

std::string_view Line::FirstText() const {
  const auto found = std::ranges::find_if_not(cells, &std::string::empty);
  return found == cells.end() ? std::string_view() : std::string_view(*found);
}

bool Line::IsLoneText() const {
  return filled == 1 && kinds[used - 1] == CellKind::kText;
}

Head Head::Split(std::string_view text, bool ends_file, const Dialect& dialect,
                 const Spelling& spelling) {
  constexpr size_t kEnoughLines = 200;
  constexpr size_t kEnoughCells = 25 * limits::kCsvColumns;
  IndexedText indexed;
  indexed.Assign(text);
  if (ends_file) indexed.EndFile();
  indexed.Index(dialect);
  const size_t base = indexed.Text().data() - indexed.Bytes();

  Head head{.dialect = dialect, .ends_in_quotes = ends_file && indexed.Summary().ends_in_quotes};
  head.has_quoted_line_breaks =
      static_cast<size_t>(std::ranges::count_if(indexed.Text(), IsLineBreak)) >
      indexed.Summary().line_breaks + 1;
  bool after_blank_line = false;
  size_t cells = 0;
  for (RecordWalker walker(indexed, dialect); head.lines.size() < kEnoughLines && walker.Next();) {
    if (walker.IsComment()) continue;
    const bool follows_blank_line = std::exchange(after_blank_line, walker.IsBlank());
    if (walker.IsBlank()) continue;
    Line& line = head.lines.emplace_back(Line::Of(walker, dialect, spelling));
    line.start -= base;
    line.end = std::min(line.end - base, text.size());
    line.follows_blank_line = follows_blank_line;
    cells += line.Width();
    if (cells > kEnoughCells) break;
  }
  return head;
}

size_t Head::UsualWidth() const {
  std::pair<size_t, size_t> best(0, 1);
  for (const auto& [width, count] : CountByWidth(lines)) best = std::max(best, {count, width});
  return best.second;
}

size_t Head::TableWidth() const {
  // One line alone may be a sentence with many commas.
  std::pair<size_t, size_t> best(0, lines.empty() ? 1 : lines[0].Width());
  for (const auto& [width, count] : CountByWidth(lines)) {
    if (width > 1 && count > 1) best = std::max(best, {count * width, width});
  }
  return best.first > 0 || best.second > 1 ? best.second : UsualWidth();
}

std::vector<CellKind> ColumnKinds(Lines rows, size_t width) {
  using enum CellKind;
  using Counts = std::array<size_t, static_cast<size_t>(kShortDate) + 1>;
  std::vector<Counts> counts(width);
  for (const Line& row : rows) {
    // One piece of text may be a note, and a wider line is not of this table.
    if (row.is_faulty || row.used > width || (width > 1 && row.IsLoneText())) continue;
    for (size_t column = 0; column < row.used; ++column) {
      ++counts[column][static_cast<size_t>(row.kinds[column])];
    }
  }
  std::vector<CellKind> kinds;
  for (const Counts& count : counts) {
    const auto of = [&](CellKind kind) { return count[static_cast<size_t>(kind)]; };
    const CellKind top =
        std::ranges::max({kBoolean, kNumber, kAmount, kMoment, kShortDate}, {}, of);
    size_t all = 0;
    size_t family = 0;
    for (const CellKind kind : {kText, kBoolean, kNumber, kAmount, kMoment, kShortDate}) {
      all += of(kind);
      family += FamilyOf(kind) == FamilyOf(top) ? of(kind) : 0;
    }
    kinds.push_back(all == 0 ? kEmpty : (2 * family > all ? top : kText));
  }
  return kinds;
}

Fit Fit::Of(const Line& line, std::span<const CellKind> columns) {
  Fit fit;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (!IsValue(columns[column])) continue;
    ++fit.columns;
    if (column >= line.Width() || line.kinds[column] < CellKind::kText) continue;
    ++(FamilyOf(line.kinds[column]) == FamilyOf(columns[column]) ? fit.values : fit.others);
  }
  return fit;
}

}  // namespace lakelet::csv
