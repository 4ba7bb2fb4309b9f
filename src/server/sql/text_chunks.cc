// JSON_ARRAY, in which every cell is a string or null, and CSV.

#include <algorithm>

#include "engine/api_text.h"
#include "render/escape.h"
#include "render/text_column.h"
#include "server/sql/chunks.h"

namespace lakelet::server {
namespace {

using render::TextColumn;

constexpr std::string_view kNull = "null";

// One column of a batch.
struct Cells {
  TextColumn text;
  bool in_quotes = false;  // which the text lacks
};

// Most columns of JSON need nothing but quotes, and are not copied for those.
void Escape(TextColumn& plain, bool csv, Cells& cells) {
  cells.in_quotes = !csv && !render::NeedsJsonEscapes(plain.AllBytes());
  if (cells.in_quotes) return std::swap(plain, cells.text);
  TextColumn& out = cells.text;
  out.Clear();
  for (size_t row = 0; row < plain.Size(); ++row) {
    if (plain.IsNull(row)) {
      out.AddNull();
    } else if (!csv) {
      render::AddJsonString(plain[row], out);
    } else if (plain[row] == kNull) {
      render::AddQuotedCsvField(plain[row], out);
    } else {
      render::AddCsvField(plain[row], ',', out);
    }
  }
}

char* WriteCell(const Cells& cells, size_t row, char* out) {
  if (cells.text.IsNull(row)) return std::ranges::copy(kNull, out).out;
  *out = '"';
  out = cells.text.CopyPadded(row, out + cells.in_quotes);
  *out = '"';
  return out + cells.in_quotes;
}

std::string CsvHeader(const std::vector<render::Column>& columns) {
  TextColumn names;
  std::string header;
  for (const render::Column& column : columns) {
    render::AddCsvField(column.name, ',', names);
    header.append(names[names.Size() - 1]) += ',';
  }
  header.back() = '\n';
  return header;
}

// Adds as many rows as the limits allow.
void AddRows(const std::vector<Cells>& cells, bool csv, std::string& text, Chunks& chunks) {
  size_t room =
      (cells[0].text.Size() * ((cells.size() * (kNull.size() + 1)) + 2)) + TextColumn::kPadding;
  for (const Cells& column : cells) room += column.text.AllBytes().size();
  if (text.size() < room) text.resize(room);

  const uint64_t rows_left = std::min<uint64_t>(cells[0].text.Size(), chunks.RowsLeft());
  const uint64_t bytes_left = chunks.BytesLeft();
  const bool opens = chunks.OpenRows() == 0;
  size_t size = 0;
  size_t rows = 0;
  for (; rows < rows_left; ++rows) {
    char* out = text.data() + size;
    if (!csv) {
      *out++ = rows == 0 && opens ? '[' : ',';
      *out++ = '[';
    }
    for (const Cells& column : cells) {
      out = WriteCell(column, rows, out);
      *out++ = ',';
    }
    out[-1] = csv ? '\n' : ']';
    if (std::cmp_greater(out - text.data(), bytes_left)) break;
    size = out - text.data();
  }
  chunks.Add({text.data(), size}, rows);
  if (rows < cells[0].text.Size()) chunks.Truncate();
}

}  // namespace

void WriteTextChunks(engine::Result result, Chunks& chunks) {
  const bool csv = chunks.Options().format == "CSV";
  const auto close = [&] {
    if (!csv) chunks.Add("]", 0);
    chunks.Close();
  };
  if (csv) chunks.Add(CsvHeader(result.Columns()), 0);
  std::vector<Cells> cells(result.Columns().size());
  TextColumn plain;
  std::string text;
  while (!chunks.Truncated()) {
    const std::unique_ptr<render::Batch> batch = result.Next();
    if (!batch) break;
    for (size_t column = 0; column < cells.size(); ++column) {
      plain.Clear();
      engine::AddApiText(result, *batch, column, plain);
      Escape(plain, csv, cells[column]);
    }
    AddRows(cells, csv, text, chunks);
    if (chunks.IsFull() && chunks.OpenRows() != 0) close();
  }
  if (chunks.OpenRows() != 0) close();
}

}  // namespace lakelet::server
