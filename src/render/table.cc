#include "render/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "render/escape.h"
#include "render/quantity.h"
#include "render/text_column.h"
#include "render/unicode.h"

namespace lakelet::render {
namespace {

// Text is cut to this before any column is left out.
constexpr size_t kNarrowestCut = 20;
// A border and a space on each side of a value.
constexpr size_t kCellFrame = 3;

// The batches that hold the first and last rows of a result.
struct Ends {
  struct Part {
    size_t first_row;
    std::unique_ptr<Batch> batch;
  };
  std::deque<Part> parts;
  size_t rows = 0;
};

Ends ReadEnds(RowSource& source, size_t head, size_t tail) {
  Ends ends;
  std::deque<Ends::Part> last;
  while (std::unique_ptr<Batch> batch = source.Next()) {
    const size_t first_row = ends.rows;
    ends.rows += batch->Rows();
    (first_row < head ? ends.parts : last).push_back({first_row, std::move(batch)});
    while (last.size() > 1 && ends.rows - last[1].first_row >= tail) last.pop_front();
  }
  std::ranges::move(last, std::back_inserter(ends.parts));
  return ends;
}

struct DrawnColumn {
  std::vector<std::string> lines;  // the name, the type and the values
  size_t width = 1;
  bool numeric = false;
};

DrawnColumn ColumnText(const Column& column, size_t index, const Ends& ends, size_t head,
                       size_t tail) {
  DrawnColumn drawn{.lines = {PrintableLine(column.name), PrintableLine(column.type)},
                    .numeric = column.numeric};
  for (const auto& [first_row, batch] : ends.parts) {
    TextColumn values;
    batch->Text(index, Notation::kPlain, values);
    for (size_t at = 0; at < values.Size(); ++at) {
      const size_t row = first_row + at;
      if (row < head || ends.rows - row <= tail) {
        drawn.lines.push_back(values.IsNull(at) ? "NULL" : PrintableLine(values[at]));
      }
      if (row + 1 == head && ends.rows - head > tail) drawn.lines.emplace_back("⋮");
    }
  }
  for (const std::string& line : drawn.lines) {
    drawn.width = std::max(drawn.width, DisplayWidth(line));
  }
  return drawn;
}

// Numbers are never cut.
size_t WidthWhenCut(const DrawnColumn& column, size_t cut) {
  if (!column.numeric || column.width <= cut) return std::min(column.width, cut);
  size_t width = cut;
  for (size_t line = 2; line < column.lines.size(); ++line) {
    width = std::max(width, column.lines[line].size());
  }
  return std::min(width, column.width);
}

size_t TableWidth(const std::vector<DrawnColumn>& columns, size_t cut) {
  size_t width = 1;
  for (const DrawnColumn& column : columns) width += WidthWhenCut(column, cut) + kCellFrame;
  return width;
}

// Cuts the widest text, and if that is not enough puts an ellipsis in place of the middle columns.
// Returns how many columns are shown.
size_t Fit(std::vector<DrawnColumn>& columns, size_t max_width) {
  size_t shown = columns.size();
  if (TableWidth(columns, max_width) <= max_width) return shown;

  if (shown > 1 && TableWidth(columns, kNarrowestCut) > max_width) {
    size_t left = 1;
    size_t right = 0;
    size_t used = 1 + WidthWhenCut(columns[0], kNarrowestCut) + kCellFrame + 1 + kCellFrame;
    while (true) {
      const bool from_left = left <= right;
      const DrawnColumn& next = columns[from_left ? left : shown - 1 - right];
      used += WidthWhenCut(next, kNarrowestCut) + kCellFrame;
      if (used > max_width) break;
      ++(from_left ? left : right);
    }
    const auto gap = columns.erase(columns.begin() + static_cast<ptrdiff_t>(left),
                                   columns.end() - static_cast<ptrdiff_t>(right));
    columns.insert(gap, {.lines = std::vector<std::string>(columns[0].lines.size(), "…")});
    shown = left + right;
  }

  size_t cut = kNarrowestCut;
  while (cut < max_width && TableWidth(columns, cut + 1) <= max_width) ++cut;
  for (DrawnColumn& column : columns) column.width = WidthWhenCut(column, cut);
  return shown;
}

void DrawRule(const std::vector<DrawnColumn>& columns, std::string_view left,
              std::string_view middle, std::string_view right, std::string& out) {
  for (const DrawnColumn& column : columns) {
    out += &column == columns.data() ? left : middle;
    for (size_t cell = 0; cell < column.width + 2; ++cell) out += "─";
  }
  out.append(right).append("\n");
}

void DrawLine(const std::vector<DrawnColumn>& columns, size_t line, std::string& out) {
  for (const DrawnColumn& column : columns) {
    const std::string text = Shorten(column.lines[line], column.width);
    const size_t space = column.width - DisplayWidth(text);
    out.append("│ ").append(column.numeric ? space : 0, ' ').append(text);
    out.append(column.numeric ? 1 : space + 1, ' ');
  }
  out += "│\n";
}

}  // namespace

std::string DrawTable(RowSource& rows, size_t max_rows, size_t max_width) {
  const size_t tail = max_rows / 2;
  const size_t head = max_rows - tail;
  const Ends ends = ReadEnds(rows, head, tail);

  std::vector<DrawnColumn> columns;
  bool typed = false;
  for (const Column& column : rows.Columns()) {
    columns.push_back(ColumnText(column, columns.size(), ends, head, tail));
    typed |= !column.type.empty();
  }
  const size_t all_columns = columns.size();
  const size_t shown_columns = Fit(columns, max_width);

  std::string out;
  DrawRule(columns, "┌", "┬", "┐", out);
  DrawLine(columns, 0, out);
  if (typed) DrawLine(columns, 1, out);
  if (ends.rows > 0) DrawRule(columns, "├", "┼", "┤", out);
  for (size_t line = 2; line < columns[0].lines.size(); ++line) DrawLine(columns, line, out);
  DrawRule(columns, "└", "┴", "┘", out);

  constexpr size_t kRowsSeenAtAGlance = 9;
  if (ends.rows == 0 || ends.rows > std::min(max_rows, kRowsSeenAtAGlance) ||
      shown_columns < all_columns) {
    out += Quantity(ends.rows, "row");
    if (ends.rows > max_rows) out += fmt::format(" ({} shown)", GroupDigits(max_rows));
    if (shown_columns < all_columns) {
      out += fmt::format(", {} ({} shown)", Quantity(all_columns, "column"), shown_columns);
    }
    out += '\n';
  }
  return out;
}

}  // namespace lakelet::render
