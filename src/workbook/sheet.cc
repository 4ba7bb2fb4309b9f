#include "workbook/sheet.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "workbook/cell_text.h"
#include "workbook/contents.h"
#include "workbook/grid.h"
#include "workbook/number_format.h"
#include "workbook/xml.h"

namespace lakelet::workbook {
namespace {

// Some rows, as far as they can be read without those before them.
struct alignas(64) Piece {
  struct Cell {
    enum class Kind : uint8_t { kText, kShared, kFormulaWithoutResult };
    Kind kind;
    size_t column;  // from 1
    size_t value;   // where its text ends, or the number of a shared one
  };
  struct Row {
    std::optional<uint32_t> number;  // without one it follows the last
    size_t end;                      // of its cells
  };

  std::vector<Row> rows;
  std::vector<Cell> cells;
  std::string text;
  bool has_fractions = false;
  std::string stored;  // the value in hand
};

// Only text keeps the white space around it, which a program that indents its XML may add.
std::string_view Trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

class SheetReader {
 public:
  SheetReader(const Package& package, const Contents& contents)
      : package_(package),
        strings_(package, contents.strings_part),
        counts_from_1904_(contents.counts_from_1904) {
    if (package.Has(contents.styles_part)) styles_ = ReadStyles(package, contents.styles_part);
  }

  Sheet Read(const Contents::Entry& entry) const {
    Progress progress{.grid = Grid(package_)};
    std::array<Piece, kMostWorkers> pieces;
    ReadList(package_, entry.part,
             {"sheetData", "row", [&](Element row, size_t worker) { ReadRow(row, pieces[worker]); },
              [&](size_t worker) { Place(pieces[worker], progress); }});
    Sheet sheet{.name = entry.name,
                .has_fractions = std::ranges::any_of(pieces, &Piece::has_fractions)};
    progress.grid.WriteTo(sheet);
    if (progress.formulas_without_result > 0) {
      sheet.notices.push_back(fmt::format(
          "formulas with no saved result are read as NULL ({}, the first in row {}). Open the "
          "workbook in a spreadsheet and save it",
          progress.formulas_without_result, progress.first_row_without_result));
    }
    return sheet;
  }

 private:
  using Kind = Piece::Cell::Kind;

  struct Progress {
    Grid grid;
    size_t row = 0;
    size_t formulas_without_result = 0;
    size_t first_row_without_result = 0;
  };

  void ReadRow(Element row, Piece& piece) const {
    size_t column = 0;
    for (Element cell = row.first_child(); !cell.empty(); cell = cell.next_sibling()) {
      if (NameOf(cell) != "c") continue;
      size_t named = 0;
      for (const char letter : AttributeOf(cell, "r").substr(0, 4)) {
        if (letter >= 'A' && letter <= 'Z') named = (named * 26) + (letter - 'A' + 1);
        if (letter >= 'a' && letter <= 'z') named = (named * 26) + (letter - 'a' + 1);
      }
      column = named > 0 ? named : column + 1;
      ReadCell(cell, column, piece);
    }
    piece.rows.push_back({WholeNumber(AttributeOf(row, "r")), piece.cells.size()});
  }

  void ReadCell(Element cell, size_t column, Piece& piece) const {
    std::string& text = piece.text;
    const size_t start = text.size();
    bool has_formula = false;
    piece.stored.clear();
    for (Element part = cell.first_child(); !part.empty(); part = part.next_sibling()) {
      const std::string_view name = NameOf(part);
      if (name == "v") AppendText(part, piece.stored);
      if (name == "is") AppendString(part, text);
      has_formula = has_formula || name == "f";
    }
    const std::string_view type = AttributeOf(cell, "t");
    const bool is_text = type == "str" || type == "inlineStr";
    const std::string_view stored =
        is_text ? std::string_view(piece.stored) : Trimmed(piece.stored);
    if (text.size() > start) {
      // It is an inline string.
    } else if (stored.empty()) {
      if (has_formula && type != "str") piece.cells.push_back({Kind::kFormulaWithoutResult});
      return;
    } else if (type == "s") {
      return piece.cells.push_back(
          {Kind::kShared, column, WholeNumber(stored).value_or(UINT32_MAX)});
    } else if (type.empty() || type == "n") {
      FormatOf(cell).Write(stored, counts_from_1904_, text);
      piece.has_fractions = piece.has_fractions || text.find('.', start) != std::string::npos;
    } else if (type == "d") {
      FormatOf(cell).WriteIso(stored, text);
    } else if (type == "b") {
      text += stored == "0" || stored == "false" ? "false" : "true";
    } else {
      Unescape(text += stored, start);
    }
    piece.cells.push_back({Kind::kText, column, text.size()});
  }

  NumberFormat FormatOf(Element cell) const {
    const size_t style = WholeNumber(AttributeOf(cell, "s")).value_or(0);
    return style < styles_.size() ? styles_[style] : NumberFormat();
  }

  // Empties the piece.
  void Place(Piece& piece, Progress& progress) const {
    size_t next_cell = 0;
    size_t start = 0;
    for (const auto& [number, end] : piece.rows) {
      const size_t row = progress.row = number ? *number : progress.row + 1;
      for (; next_cell < end; ++next_cell) {
        const auto& [kind, column, value] = piece.cells[next_cell];
        if (kind == Kind::kText) {
          progress.grid.Add(row, column, std::string_view(piece.text).substr(start, value - start));
          start = value;
        } else if (kind == Kind::kShared) {
          const std::optional<std::string_view> text = strings_.Find(value);
          if (!text) throw package_.Damaged(fmt::format("row {} refers to missing text", row));
          if (!text->empty()) progress.grid.Add(row, column, *text);
        } else if (progress.formulas_without_result++ == 0) {
          progress.first_row_without_result = row;
        }
      }
    }
    piece.rows.clear();
    piece.cells.clear();
    piece.text.clear();
  }

  const Package& package_;
  const SharedStrings strings_;
  const bool counts_from_1904_;
  std::vector<NumberFormat> styles_;
};

std::string Listed(const std::vector<Contents::Entry>& sheets) {
  std::vector<std::string_view> names;
  for (const Contents::Entry& each : sheets) names.push_back(each.name);
  return fmt::format("'{}'", fmt::join(names, "', '"));
}

const Contents::Entry& Chosen(const Contents& contents, const SheetChoice& choice,
                              const std::string& path) {
  const std::string* name = std::get_if<std::string>(&choice);
  for (const Contents::Entry& each : contents.sheets) {
    if (name != nullptr && strcasecmp(each.name.c_str(), name->c_str()) == 0) return each;
  }
  // A command line gives a number as text.
  const size_t place = name != nullptr ? WholeNumber(*name).value_or(0) : std::get<size_t>(choice);
  if (place >= 1 && place <= contents.sheets.size()) return contents.sheets[place - 1];
  throw Error(ErrorKind::kNotFound, "'{}' has no sheet {}. Its sheets are {}", path,
              name != nullptr ? fmt::format("'{}'", *name) : std::to_string(place),
              Listed(contents.sheets));
}

}  // namespace

Sheet ReadSheet(const storage::InputFile& file, const SheetChoice& choice, size_t threads,
                const std::function<void()>& check_cancelled) {
  const Package package(file, threads, check_cancelled);
  Contents contents = Contents::Of(package);
  if (!std::holds_alternative<std::monostate>(choice)) {
    const Contents::Entry& entry = Chosen(contents, choice, file.Path());
    return SheetReader(package, contents).Read(entry);
  }
  const std::string all = Listed(contents.sheets);
  std::ranges::stable_sort(contents.sheets, {}, &Contents::Entry::is_hidden);
  const SheetReader reader(package, contents);
  Sheet sheet;
  for (const Contents::Entry& entry : contents.sheets) {
    if (sheet.text.empty()) sheet = reader.Read(entry);
  }
  if (contents.sheets.size() > 1) {
    sheet.notices.push_back(
        fmt::format("read the sheet '{}', of {}. Pass sheet='NAME' to choose", sheet.name, all));
  }
  return sheet;
}

}  // namespace lakelet::workbook
