#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "render/row_source.h"

namespace lakelet::render {

enum class Format : uint8_t { kTable, kCsv, kJson, kJsonLines, kMarkdown, kSpreadsheet };

inline constexpr std::array<std::pair<std::string_view, Format>, 6> kFormatNames = {{
    {"table", Format::kTable},
    {"csv", Format::kCsv},
    {"json", Format::kJson},
    {"jsonl", Format::kJsonLines},
    {"markdown", Format::kMarkdown},
    {"spreadsheet", Format::kSpreadsheet},
}};

inline constexpr size_t kUnlimited = std::numeric_limits<size_t>::max();

struct WriteOptions {
  Format format = Format::kTable;
  size_t threads = 1;
  // Only a table is ever shortened. It keeps its first and last rows, and says what it left out.
  size_t max_rows = 40;
  size_t max_width = kUnlimited;  // in terminal cells
};

// Takes whole lines or rows, in order, on one thread at a time.
using Sink = std::function<void(std::string_view)>;

// Reads `rows` to the end and writes them, in memory that does not grow with their number. Nothing
// is written before the first batch has been read.
void Write(RowSource& rows, const WriteOptions& options, const Sink& sink);

}  // namespace lakelet::render
