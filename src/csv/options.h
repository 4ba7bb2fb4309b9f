#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "csv/moment.h"
#include "workbook/sheet.h"

namespace lakelet::csv {

enum class Compression : uint8_t { kDetect, kNone, kGzip, kZstd };

// Reads a date as days, or a timestamp as microseconds, since 1970. Callable from any thread.
using TimeFormat = std::function<std::optional<int64_t>(std::string_view)>;

// How values are written.
struct Spelling {
  std::vector<std::string> null_texts = {""};
  // Whether a null text in quotes is NULL too. Unless set it is, except that "" is empty text.
  std::optional<bool> quoted_nulls;
  // Unless set, the values decide these three.
  std::optional<char> decimal_point;
  std::optional<std::string> thousands;  // empty for none
  std::optional<DateOrder> date_order;
  TimeFormat date_format;  // these two, when set, replace the built-in spellings
  TimeFormat timestamp_format;
  bool timestamp_format_has_zone = false;
};

// What the user said about the files. Whatever is left unset is detected.
struct Options {
  std::optional<std::string> separator;
  std::optional<char> quote;
  std::optional<char> escape;
  char comment = 0;
  std::optional<bool> trim;
  std::optional<bool> header;
  std::optional<size_t> header_lines;
  std::optional<size_t> skip_lines;
  std::optional<size_t> skip_footer;  // lines that are not blank
  std::optional<bool> skip_empty_rows;
  std::vector<std::string> names;  // for the first columns
  bool names_are_all_columns = false;
  size_t least_columns = 0;  // that are kept even if they are empty and have no name
  std::function<std::string(const std::string&)> normalize_name;
  Spelling spelling;

  std::optional<bool> null_padding;
  std::optional<bool> strict;  // true mends no line, and false even drops extra fields
  bool ignore_errors = false;
  bool union_by_name = false;

  workbook::SheetChoice sheet;
  Compression compression = Compression::kDetect;
  std::string encoding;  // as iconv names it; empty for UTF-8, or for what a BOM says
  size_t max_record_bytes = limits::kCsvRecordBytes;
  size_t threads = 1;
  std::optional<size_t> range_bytes;      // how much a thread reads at a time
  std::function<void()> check_cancelled;  // for long work before the scan. It may throw
};

}  // namespace lakelet::csv
