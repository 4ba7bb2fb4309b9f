#include "csv/title.h"

#include <algorithm>

#include "csv/header.h"

namespace lakelet::csv {
namespace {

// A detail is a label and its value.
constexpr size_t kDetailCells = 2;
constexpr size_t kMostSentences = 3;  // lines with more cells than that
constexpr size_t kMostPlainTitles = 5;
constexpr size_t kFewestRowsOfATable = 8;

// A line that may be the table's first, and those before it.
struct Cut {
  Cut(Lines all, size_t count) : above(all.first(count)), table(all.subspan(count)) {}

  bool IsSetApart() const { return table[0].follows_blank_line || above.back().filled == 0; }

  Lines above;
  Lines table;
};

// Whether the lines are themselves a header and its rows, and so must not be skipped.
bool IsTable(Lines lines, size_t fewest_rows) {
  const auto has_cells = [](const Line& line) { return line.filled >= kDetailCells; };
  const Lines table(std::ranges::find_if(lines, has_cells), lines.end());
  const auto rows = static_cast<size_t>(std::ranges::count_if(table, [&](const Line& line) {
    return has_cells(line) && std::ranges::any_of(line.kinds, IsValue);
  }));
  return rows >= fewest_rows && rows + 2 >= table.size() &&
         FindHeaderSign(table) == HeaderSign::kWords;
}

bool HasRowOfTable(const Cut& cut) {
  const std::vector<CellKind> kinds = ColumnKinds(cut.table.subspan(1), cut.table[0].Width());
  return std::ranges::any_of(cut.above, [&](const Line& line) {
    const Fit fit = Fit::Of(line, kinds);
    return line.filled >= kDetailCells && fit.others == 0 && 2 * fit.values > fit.columns;
  });
}

bool IsTitle(const Cut& cut, const Dialect& dialect) {
  const Line& first = cut.table[0];
  const auto is_sentence = [](const Line& line) { return line.filled > kDetailCells; };
  if (static_cast<size_t>(std::ranges::count_if(cut.above, is_sentence)) > kMostSentences ||
      IsTable(cut.above, kFewestRowsOfATable)) {
    return false;
  }
  const HeaderSign sign = FindHeaderSign(cut.table);
  if (IsHeaderSign(sign)) return cut.IsSetApart() || !HasRowOfTable(cut);
  if (sign == HeaderSign::kNone && cut.IsSetApart()) return !IsTable(cut.above, 1);

  if (sign == HeaderSign::kNone && IsRemark(first.cells[0])) return false;

  // Nothing shows that the table starts here, so each line above must look like a title.
  return std::ranges::all_of(cut.above, [&](const Line& line) {
    if (line.filled == 0 || IsRemark(line.FirstText())) return true;
    if (!line.IsLoneText()) return false;
    const bool is_padded = line.Width() > 1;
    if (sign == HeaderSign::kValues) return !is_padded && cut.IsSetApart();
    if (cut.above.size() > kMostPlainTitles) return false;
    // `Full name` above `Smith, J` is the header of one column.
    if (CountWords(line.FirstText()) > 1) return is_padded || !dialect.trims;
    return is_padded && first.filled > kDetailCells;
  });
}

// In a table of one or two columns, details are as wide as rows. Only a gap tells them apart.
size_t CountDetailsAboveGap(Lines all) {
  constexpr size_t kMostDetails = 30;
  for (size_t count = 1; count + 1 < all.size() && count <= kMostDetails; ++count) {
    const Cut cut(all, count);
    const Line& last = cut.above.back();
    if (last.filled > kDetailCells) break;
    if (!cut.IsSetApart() || cut.table[0].filled == 0) continue;
    const bool may_be_header = count == 1 && !IsRemark(last.FirstText()) &&
                               std::ranges::none_of(last.kinds, IsValue) &&
                               (last.filled > 1 || CountWords(last.FirstText()) == 1);
    const auto is_labelled = [](const Line& line) { return !IsValue(line.kinds[0]); };
    if (may_be_header || IsTable(cut.above, 1) || !std::ranges::all_of(cut.above, is_labelled))
      break;
    const Fit fit = Fit::Of(cut.table[0], ColumnKinds(cut.table.subspan(1), cut.table[0].Width()));
    if (fit.columns > 0 && fit.others == fit.columns) return count;
  }
  return 0;
}

}  // namespace

size_t CountTitleLines(const Head& head) {
  const Lines all = head.lines;
  const size_t width = head.TableWidth();
  size_t used = 0;
  size_t filled = 0;
  for (const Line& line : all) {
    if (line.Width() != width) continue;
    used = std::max(used, line.used);
    filled = std::max(filled, line.filled);
  }
  if (filled <= kDetailCells) {
    if (const size_t count = CountDetailsAboveGap(all); count > 0) return count;
  }
  const auto spans_table = [&](const Line& line) {
    return line.Width() >= used && line.used <= width && line.filled > 0 &&
           (line.filled > kDetailCells || line.filled == filled);
  };
  const size_t count = std::ranges::find_if(all, spans_table) - all.begin();
  if (count == 0 || count == all.size()) return 0;

  // The line before may be a header with gaps, or with names that the rows leave out, or it may
  // hold the groups that tell repeated names apart.
  const Line& before = all[count - 1];
  const bool may_be_header = before.filled >= kDetailCells && !all[count].follows_blank_line;
  if (IsTitle({all, count}, head.dialect)) {
    const bool has_groups = may_be_header && before.Width() == width &&
                            !NamesEveryColumn(all[count], used) &&
                            CountHeaderLines(all.subspan(count - 1)) > 1;
    return has_groups ? count - 1 : count;
  }
  return before.filled >= kDetailCells && count > 1 && IsTitle({all, count - 1}, head.dialect)
             ? count - 1
             : 0;
}

}  // namespace lakelet::csv
