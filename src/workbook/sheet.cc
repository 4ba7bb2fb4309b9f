#include "workbook/sheet.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "base/limits.h"
#include "workbook/cell_text.h"
#include "workbook/contents.h"
#include "workbook/number_format.h"
#include "workbook/package.h"

namespace lakelet::workbook {
namespace {

// The size of Excel's grid. Some programs write more rows, which are read.
constexpr size_t kColumns = 16'384;
constexpr size_t kRows = size_t{16} << 20;

// Lays cells, which come in reading order, out as CSV.
class Grid {
 public:
  explicit Grid(const Package& package)
      : package_(package), room_(package.Room(limits::kSheetBytes)) {}

  // Rows and columns count from 0.
  void Add(size_t row, size_t column, std::string_view text) {
    if (row + 1 < rows_.size() || (row + 1 == rows_.size() && column < rows_.back().columns)) {
      throw package_.Damaged(fmt::format("the cells of row {} are out of order", row + 1));
    }
    if (row >= rows_.size()) rows_.resize(row + 1, {.end = text_.size()});
    Row& last = rows_.back();
    text_.append(column + 1 - std::max<size_t>(last.columns, 1), ',');
    if (text_.size() + text.size() > room_) throw package_.TooLarge();
    AppendField(text);
    last = {.end = text_.size(), .columns = column + 1};
    first_column_ = std::min(first_column_, column);
    columns_ = std::max(columns_, column + 1);
    if (text_.size() + (rows_.size() * columns_) > room_) throw package_.TooLarge();
  }

  // Gives every row the same number of fields.
  void MoveTo(Sheet& sheet) {
    size_t size = 0;
    for (const Row& row : rows_) size += Padding(row) + 2;
    sheet.text.reserve(size + text_.size());
    size_t start = 0;
    for (const Row& row : rows_) {
      sheet.row_starts.push_back(sheet.text.size());
      if (row.columns > 0)
        sheet.text.append(text_, start + first_column_, row.end - start - first_column_);
      sheet.text.append(Padding(row), ',').append("\r\n");
      start = row.end;
    }
  }

 private:
  struct Row {
    size_t end = 0;
    size_t columns = 0;
  };

  size_t Padding(const Row& row) const {
    return columns_ - std::max(row.columns, first_column_ + 1);
  }

  void AppendField(std::string_view text) {
    const auto is_syntax = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
    if (std::ranges::none_of(text, is_syntax)) {
      text_ += text;
      return;
    }
    text_ += '"';
    for (const char byte : text) text_.append(byte == '"' ? 2 : 1, byte);
    text_ += '"';
  }

  const Package& package_;
  uint64_t room_;
  std::string text_;  // rows end to end, each as far as its last cell
  std::vector<Row> rows_;
  size_t first_column_ = kColumns;
  size_t columns_ = 0;
};

class CellReader : public XmlListener {
 public:
  CellReader(const Package& package, const Contents& contents)
      : package_(package),
        strings_(package, contents.strings_part),
        counts_from_1904_(contents.counts_from_1904),
        value_(package) {
    if (package.Has(contents.styles_part)) styles_ = ReadStyles(package, contents.styles_part);
  }

  Sheet Read(const Contents::Entry& entry) {
    grid_.emplace(package_);
    next_row_ = formulas_without_result_ = 0;
    has_fractions_ = false;
    package_.Parse(entry.part, *this);
    Sheet sheet{.name = entry.name, .has_fractions = has_fractions_};
    grid_->MoveTo(sheet);
    if (formulas_without_result_ > 0) {
      sheet.notices.push_back(fmt::format(
          "formulas with no saved result are read as NULL ({}, the first in row {}). Open the "
          "workbook in a spreadsheet and save it",
          formulas_without_result_, first_row_without_result_));
    }
    return sheet;
  }

  void Start(std::string_view name, const Attributes& attributes) override {
    value_.Start(name);
    if (name == "c") {
      StartCell(attributes);
    } else if (name == "f") {
      has_formula_ = true;
    } else if (name == "row") {
      next_row_ = WholeNumber(attributes["r"]).value_or(next_row_ + 1);
      next_column_ = 0;
    }
  }

  void Text(std::string_view piece) override { value_.Add(piece); }

  void End(std::string_view name) override {
    value_.End(name);
    if (name != "c") return;
    if (const std::string_view text = CellText(); !text.empty()) {
      if (next_row_ == 0 || next_row_ > kRows || next_column_ == 0 || next_column_ > kColumns) {
        throw package_.Damaged("a cell lies outside the grid");
      }
      grid_->Add(next_row_ - 1, next_column_ - 1, text);
    } else if (has_formula_ && type_ != "str" && formulas_without_result_++ == 0) {
      first_row_without_result_ = next_row_;
    }
  }

 private:
  // A cell that does not say where it is follows the last.
  void StartCell(const Attributes& attributes) {
    size_t column = 0;
    for (const char letter : attributes["r"].substr(0, 4)) {
      if (letter >= 'A' && letter <= 'Z') column = (column * 26) + (letter - 'A' + 1);
    }
    next_column_ = column > 0 ? column : next_column_ + 1;
    type_ = attributes["t"];
    style_ = WholeNumber(attributes["s"]).value_or(0);
    has_formula_ = false;
    value_.Clear();
  }

  std::string_view CellText() {
    const std::string_view raw = value_.Raw();
    if (raw.empty()) return raw;
    if (type_.empty() || type_ == "n") {
      number_.clear();
      (style_ < styles_.size() ? styles_[style_] : NumberFormat())
          .Write(raw, counts_from_1904_, number_);
      has_fractions_ = has_fractions_ || number_.find('.') != std::string::npos;
      return number_;
    }
    if (type_ == "b") return raw == "0" || raw == "false" ? "false" : "true";
    if (type_ != "s") return value_.Unescaped();
    const auto text = strings_.Find(WholeNumber(raw).value_or(UINT32_MAX));
    if (!text) throw package_.Damaged(fmt::format("row {} refers to missing text", next_row_));
    return *text;
  }

  const Package& package_;
  const SharedStrings strings_;
  const bool counts_from_1904_;
  std::vector<NumberFormat> styles_;

  std::optional<Grid> grid_;
  size_t next_row_ = 0;  // from 0, and so the number of the present one
  size_t next_column_ = 0;
  size_t formulas_without_result_ = 0;
  size_t first_row_without_result_ = 0;
  bool has_fractions_ = false;

  std::string type_;
  size_t style_ = 0;
  bool has_formula_ = false;
  ValueText value_;
  std::string number_;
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

Sheet ReadSheet(const storage::InputFile& file, const SheetChoice& choice,
                const std::function<void()>& check_cancelled) {
  const Package package(file, check_cancelled);
  Contents contents = Contents::Of(package);
  if (!std::holds_alternative<std::monostate>(choice)) {
    const Contents::Entry& entry = Chosen(contents, choice, file.Path());
    return CellReader(package, contents).Read(entry);
  }
  const std::string all = Listed(contents.sheets);
  std::ranges::stable_sort(contents.sheets, {}, &Contents::Entry::is_hidden);
  CellReader reader(package, contents);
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
