#include "csv/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace lakelet::csv {
namespace {

constexpr size_t kMostHeaderLines = 4;

// -1 for anything but a small whole number.
int SmallNumber(const std::string& cell) {
  int number = -1;
  const char* const end = cell.data() + cell.size();
  return cell.size() <= 4 && std::from_chars(cell.data(), end, number).ptr == end ? number : -1;
}

bool IsYear(int number) {
  return number >= 1700 && number < 2200;
}

// For a first line whose values, in `columns`, are of the kinds of those below.
HeaderSign SignOfNumbers(Lines table, const std::vector<size_t>& columns, bool has_corner) {
  std::vector<int> numbers;
  bool has_years_below = false;
  bool has_near_below = false;
  for (const size_t column : columns) {
    numbers.push_back(SmallNumber(table[0].cells[column]));
    bool all_years = true;
    for (const Line& row : table.subspan(1)) {
      const int below = column < row.Width() ? SmallNumber(row.cells[column]) : -1;
      all_years &= IsYear(below);
      has_near_below |= below >= 1000;
    }
    has_years_below |= all_years;
  }
  const auto is_always = [&](auto step) {
    return std::ranges::adjacent_find(numbers, std::not_fn(step)) == numbers.end();
  };
  if (has_corner && numbers.size() >= 2 && (numbers[0] == 0 || numbers[0] == 1) &&
      is_always([](int left, int right) { return right == left + 1; })) {
    return HeaderSign::kYears;
  }
  if (has_years_below || !std::ranges::all_of(numbers, IsYear)) return HeaderSign::kValues;
  if (numbers.size() >= 2 && (is_always(std::less()) || is_always(std::greater()))) {
    return HeaderSign::kYears;
  }
  return has_near_below ? HeaderSign::kValues : HeaderSign::kLoneYear;
}

bool IsInBrackets(const Line& line) {
  return std::ranges::all_of(line.cells, [](const std::string& cell) {
    return cell.size() <= 1 || (cell.front() == '(' && cell.back() == ')') ||
           (cell.front() == '[' && cell.back() == ']');
  });
}

// Whether line `index` is more of the header. A row must not be taken for it, so it has no values,
// and its shape is that of a header as well.
bool ContinuesHeader(Lines table, size_t index) {
  const Line& upper = table[index - 1];
  const Line& line = table[index];
  const Lines rows = table.subspan(index + 1);
  if (line.follows_blank_line || line.is_faulty || line.Width() != upper.Width()) return false;
  const std::vector<CellKind> kinds = ColumnKinds(rows, line.Width());
  const Fit fit = Fit::Of(line, kinds);
  bool fills_gap = false;
  bool has_text_column = false;
  for (size_t column = 0; column < line.used; ++column) {
    if (line.cells[column].empty()) continue;
    fills_gap |= column > 0 && IsValue(kinds[column]) && upper.cells[column].empty();
    has_text_column |= !IsValue(kinds[column]);
  }
  if (std::ranges::any_of(line.kinds, IsValue)) {
    return fills_gap && fit.values >= 2 && IsHeaderSign(FindHeaderSign(table.subspan(index))) &&
           fit.others == 0;
  }
  if (fit.others == 0) return false;
  const bool names_all = fit.others == fit.columns;
  if ((fills_gap && names_all) || line.cells == upper.cells || IsInBrackets(line)) return true;
  if (line.cells[0].empty()) {
    const auto has_first_cell = [](const Line& row) { return !row.cells[0].empty(); };
    const auto labelled = static_cast<size_t>(std::ranges::count_if(rows, has_first_cell));
    const auto empty = static_cast<size_t>(std::ranges::count(rows, size_t{0}, &Line::filled));
    return has_first_cell(table[0]) && 2 * labelled > rows.size() - empty;
  }
  return IsValue(kinds[0]) && line.filled >= 2 && (names_all ? fit.columns >= 2 : !has_text_column);
}

size_t UsedWidth(Lines lines) {
  return std::ranges::max_element(lines, {}, &Line::used)->used;
}

}  // namespace

HeaderSign FindHeaderSign(Lines table) {
  const Line& first = table[0];
  size_t width = first.Width();
  for (const Line& row : table) width = std::max(width, row.used);
  const std::vector<CellKind> kinds = ColumnKinds(table.subspan(1), width);
  size_t words = 0;
  std::vector<size_t> values;
  for (size_t column = 0; column < first.used; ++column) {
    const CellKind own = first.kinds[column];
    const CellKind below = kinds[column];
    if (own < CellKind::kText || below == CellKind::kText) continue;
    if (FamilyOf(own) == FamilyOf(below) || (below == CellKind::kEmpty && IsValue(own))) {
      values.push_back(column);
    } else if (below != CellKind::kEmpty) {
      ++words;
    }
  }
  if (words + values.size() == 0) return HeaderSign::kNone;
  if (words >= values.size()) return HeaderSign::kWords;
  if (table.size() == 1) return HeaderSign::kValues;
  return SignOfNumbers(table, values, IsValue(kinds[0]) && values[0] > 0);
}

size_t CountHeaderLines(Lines table) {
  size_t count = 1;
  while (count < kMostHeaderLines && count + 1 < table.size() && ContinuesHeader(table, count)) {
    ++count;
  }
  return count;
}

bool NamesEveryColumn(const Line& line, size_t width) {
  if (line.filled < width) return false;
  std::unordered_set<std::string> names;
  for (size_t column = 0; column < width; ++column) {
    if (line.cells[column].size() <= 1 && line.kinds[column] < CellKind::kText) return false;
    if (!names.insert(FoldCase(line.cells[column])).second) return false;
  }
  return true;
}

std::optional<size_t> FindLineOfNames(Lines header) {
  if (header.size() == 1) return 0;
  std::optional<size_t> found;
  for (size_t index = 0; index < header.size(); ++index) {
    const Line& line = header[index];
    if (!NamesEveryColumn(line, UsedWidth(header))) continue;
    if (found && (IsInBrackets(line) || line.cells == header[*found].cells)) continue;
    if (found) return std::nullopt;
    found = index;
  }
  return found;
}

std::vector<std::string> HeaderNames(Lines header) {
  if (const auto only = FindLineOfNames(header)) return header[*only].cells;
  std::vector<std::string> names(UsedWidth(header));
  // A merged cell is saved in the first of its columns, and covers those that have names below.
  std::vector<std::string_view> parts(header.size());
  for (size_t column = 0; column < names.size(); ++column) {
    const auto cell = [&](size_t level) {
      return column < header[level].Width() ? std::string_view(header[level].cells[column]) : "";
    };
    size_t depth = header.size();
    while (depth > 0 && cell(depth - 1).empty()) --depth;
    bool is_new_group = false;
    for (size_t level = 0; level < header.size(); ++level) {
      is_new_group |= !cell(level).empty() || level >= depth;
      if (is_new_group) parts[level] = cell(level);
      if (parts[level].empty() || (level > 0 && parts[level] == parts[level - 1])) continue;
      names[column].append(names[column].empty() ? "" : " ").append(parts[level]);
    }
  }
  return names;
}

std::vector<std::string> ColumnNames(std::vector<std::string> names, size_t width,
                                     const Options& options) {
  names.resize(width);
  for (std::string& name : names) {
    if (options.normalize_name && !name.empty()) name = options.normalize_name(name);
  }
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

}  // namespace lakelet::csv
