#include "render/row_encoder.h"

#include <cstring>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "render/digits.h"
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

// Up to seven bytes of text fit a word, whose last byte is their number.
constexpr int kSizeShift = 56;

// Nothing if any of the texts is too long.
std::vector<uint64_t> AsWords(const TextColumn& texts) {
  std::vector<uint64_t> words(texts.Size());
  for (size_t at = 0; at < words.size(); ++at) {
    if (texts[at].size() >= sizeof(uint64_t)) return {};
    std::memcpy(&words[at], texts[at].data(), texts[at].size());
    words[at] |= uint64_t{texts[at].size()} << kSizeShift;
  }
  return words;
}

// `write_glue(index, out)` writes what comes before that cell of a row, or after its last.
template <class WriteGlue>
void Interleave(std::span<const TextColumn::Values> columns, size_t rows, char* out,
                WriteGlue write_glue) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t index = 0; index < columns.size(); ++index) {
      out = columns[index].CopyPadded(row, write_glue(index, out));
    }
    out = write_glue(columns.size(), out);
  }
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
  short_glue_ = AsWords(glue_);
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
  if (short_glue_.empty()) {
    Interleave(views, rows, text_.end(),
               [glue = glue_.View()](size_t at, char* out) { return glue.CopyPadded(at, out); });
  } else {
    Interleave(views, rows, text_.end(), [glue = short_glue_.data()](size_t at, char* out) {
      return WriteBytes(glue[at], static_cast<int>(glue[at] >> kSizeShift), out);
    });
  }
  text_.resize(size);
}

void RowEncoder::Escape(size_t index) {
  TextColumn& column = columns_[index];
  escaped_.Clear();
  if (format_ == Format::kSpreadsheet) {
    if (is_numeric_[index]) return;
    AddSpreadsheetTexts(column, escaped_);
  } else if (format_ == Format::kMarkdown) {
    if (!column.HasNulls() && !NeedsMarkdownEscapes(column.AllBytes())) return;
    for (size_t row = 0; row < column.Size(); ++row) {
      column.IsNull(row) ? escaped_.AddNull("NULL") : AddMarkdownCell(column[row], escaped_);
    }
  } else {
    const bool is_telling = columns_.size() == 1 && HasOtherSeparator(column.AllBytes());
    if (!is_telling && !NeedsCsvQuotes(column, ',')) return;
    for (size_t row = 0; row < column.Size(); ++row) {
      if (column.IsNull(row)) {
        escaped_.AddNull();
      } else if (is_telling) {
        AddTellingCsvField(column[row], escaped_);
      } else {
        AddCsvField(column[row], ',', escaped_);
      }
    }
  }
  std::swap(column, escaped_);
}

}  // namespace lakelet::render
