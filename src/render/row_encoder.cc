#include "render/row_encoder.h"

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "render/escape.h"

namespace lakelet::render {
namespace {

// For a name, or a value that is alone on its line: the separator is detected from those.
void AddTellingCsvField(std::string_view text, TextColumn& out) {
  if (HasOtherSeparator(text)) {
    AddQuotedCsvField(text, out);
  } else {
    AddCsvField(text, ',', out);
  }
}

RowLayout CsvLayout(Format format, const std::vector<Column>& columns) {
  // Without a byte order mark, Excel does not take a file for UTF-8.
  const bool is_sheet = format == Format::kSpreadsheet;
  RowLayout layout{.format = format,
                   .head = is_sheet ? "\xEF\xBB\xBF" : "",
                   .after_row = is_sheet ? "\r\n" : "\n"};
  TextColumn names;
  for (const Column& column : columns) {
    layout.before_cell.emplace_back(names.Size() == 0 ? "" : ",");
    layout.is_numeric.push_back(column.numeric);
    (is_sheet ? AddSpreadsheetText : AddTellingCsvField)(column.name, names);
    layout.head.append(layout.before_cell.back()).append(names[names.Size() - 1]);
  }
  layout.without_rows = layout.head += layout.after_row;
  return layout;
}

// Readers of JSON keep one value for each key, so a name that repeats gets a number.
std::vector<std::string> JsonKeys(const std::vector<Column>& columns) {
  std::unordered_set<std::string> taken;
  for (const Column& column : columns) taken.insert(column.name);
  std::unordered_map<std::string, size_t> last_number;
  std::vector<std::string> keys;
  for (const Column& column : columns) {
    std::string key = column.name;
    if (auto [entry, first] = last_number.try_emplace(key); !first) {
      while (!taken.insert(key).second) key = fmt::format("{}_{}", column.name, ++entry->second);
    }
    keys.push_back((keys.empty() ? "{" : ",") + JsonString(key) + ":");
  }
  return keys;
}

RowLayout MarkdownLayout(const std::vector<Column>& columns) {
  RowLayout layout{.format = Format::kMarkdown, .after_row = " |\n"};
  TextColumn names;
  std::string rule;
  for (const Column& column : columns) {
    layout.before_cell.emplace_back(names.Size() == 0 ? "| " : " | ");
    AddMarkdownCell(column.name, names);
    layout.head.append(layout.before_cell.back()).append(names[names.Size() - 1]);
    rule.append(layout.before_cell.back()).append(column.numeric ? "---:" : "---");
  }
  layout.without_rows = layout.head += layout.after_row + rule + layout.after_row;
  return layout;
}

}  // namespace

RowLayout LayoutOf(Format format, const std::vector<Column>& columns) {
  if (format == Format::kCsv || format == Format::kSpreadsheet) return CsvLayout(format, columns);
  if (format == Format::kMarkdown) return MarkdownLayout(columns);
  if (format == Format::kJsonLines) {
    return {.format = format, .before_cell = JsonKeys(columns), .after_row = "}\n"};
  }
  return {.format = format,
          .head = "[\n",
          .between_rows = ",\n",
          .before_cell = JsonKeys(columns),
          .after_row = "}",
          .tail = "\n]\n",
          .without_rows = "[]\n"};
}

RowEncoder::RowEncoder(const RowLayout& layout)
    : format_(layout.format), is_numeric_(layout.is_numeric), columns_(layout.before_cell.size()) {
  for (const std::string& text : layout.before_cell) {
    glue_.Add(glue_.Size() == 0 ? layout.between_rows + text : text);
  }
  glue_.Add(layout.after_row);
}

void RowEncoder::Add(const Batch& batch) {
  const bool json = format_ == Format::kJson || format_ == Format::kJsonLines;
  const size_t rows = batch.Rows();
  const size_t width = columns_.size();
  size_t size = text_.size() + (rows * glue_.AllBytes().size());
  for (size_t index = 0; index < width; ++index) {
    TextColumn& column = columns_[index];
    column.Clear();
    batch.Text(index, json ? Notation::kJson : Notation::kPlain, column);
    if (!json) Escape(index);
    size += column.AllBytes().size();
  }

  text_.reserve(size + TextColumn::kPadding);
  std::vector<TextColumn::Values> views;
  for (const TextColumn& column : columns_) views.push_back(column.View());
  const std::span<const TextColumn::Values> columns = views;
  const TextColumn::Values glue = glue_.View();
  char* out = text_.end();
  for (size_t row = 0; row < rows; ++row) {
    for (size_t index = 0; index < width; ++index) {
      out = columns[index].CopyPadded(row, glue.CopyPadded(index, out));
    }
    out = glue.CopyPadded(width, out);
  }
  text_.resize(size);
}

void RowEncoder::Escape(size_t index) {
  TextColumn& column = columns_[index];
  const bool csv = format_ == Format::kCsv;
  const bool is_telling = csv && columns_.size() == 1 && HasOtherSeparator(column.AllBytes());
  if (csv && !is_telling && !NeedsCsvQuotes(column, ',')) return;
  if (format_ == Format::kSpreadsheet && is_numeric_[index]) return;
  if (format_ == Format::kMarkdown && !column.HasNulls() &&
      !NeedsMarkdownEscapes(column.AllBytes()))
    return;
  escaped_.Clear();
  for (size_t row = 0; row < column.Size(); ++row) {
    if (column.IsNull(row)) {
      escaped_.AddNull(format_ == Format::kMarkdown ? "NULL" : "");
    } else if (is_telling) {
      AddTellingCsvField(column[row], escaped_);
    } else if (csv) {
      AddCsvField(column[row], ',', escaped_);
    } else if (format_ == Format::kSpreadsheet) {
      AddSpreadsheetText(column[row], escaped_);
    } else {
      AddMarkdownCell(column[row], escaped_);
    }
  }
  std::swap(column, escaped_);
}

}  // namespace lakelet::render
