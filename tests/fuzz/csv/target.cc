// An input is a byte that chooses options, and then a file. It must give the same cells however it
// is cut into ranges, and every value must fit the type that its column was given.

#include <array>
#include <cstdlib>
#include <iostream>

#include "../../unit/support/temp_folder.h"
#include "base/error.h"
#include "csv/scan.h"
#include "csv/value_decoder.h"

namespace lakelet::csv {
namespace {

void Require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "It is not so that " << what << "\n";
  std::abort();
}

Options OptionsOf(uint8_t byte) {
  Options options;
  switch (byte % 16) {
    case 1:
      options.comment = '#';
      break;
    case 2:
      options.ignore_errors = true;
      break;
    case 3:
      options.null_padding = true;
      break;
    case 4:
      options.strict = false;
      break;
    case 5:
      options.trim = true;
      break;
    case 6:
      options.skip_footer = 2;
      break;
    case 7:
      options.header = true;
      options.header_lines = 3;
      break;
    case 8:
      options.separator = "||";
      break;
    case 9:
      options.names = {"a", "b"};
      options.names_are_all_columns = true;
      break;
    case 10:
      options.spelling.thousands = " ";
      break;
    case 11:
      options.skip_lines = 1;
      break;
    default:
      break;
  }
  return options;
}

template <class T>
void CheckFits(const Fields& fields, const Dialect& dialect, ValueDecoder decoder) {
  alignas(64) std::array<T, kBatchRows> values;
  Require(decoder.Decode(fields, dialect, values.data()).misfits.empty(),
          "each value fits its type");
}

void CheckType(const Table& table, size_t column, const Fields& fields, const Dialect& dialect) {
  const ColumnType type = table.TypeOf(column);
  const ValueDecoder decoder(type, table.GetOptions().spelling);
  if (type.id == TypeId::kDouble) return CheckFits<double>(fields, dialect, decoder);
  if (type.id == TypeId::kDecimal) return CheckFits<Int128>(fields, dialect, decoder);
  if (type.id != TypeId::kText) CheckFits<int64_t>(fields, dialect, decoder);
}

// The cells of each column end to end. Nothing if the file is refused.
std::optional<std::vector<std::string>> Read(const std::string& path, const Options& options) {
  const auto hear = [](const std::string& notice) { Require(IsUtf8(notice), "a notice is text"); };
  try {
    Table table({{.path = path}}, options);
    if (!table.IsSettled()) table.Settle(GatherEvidence(table, [] {}));
    std::vector<std::string> columns(table.Columns().size());
    Scan scan(table, {0}, hear);
    FieldViews views;
    std::string scratch;
    for (Cursor cursor(scan, [] {}); cursor.Next();) {
      for (size_t column = 0; column < columns.size(); ++column) {
        const Fields fields = cursor.Column(column).value();
        CheckType(table, column, fields, cursor.GetDialect());
        const Fields bare = views.Bare(fields, cursor.GetDialect().quote);
        for (size_t row = 0; row < fields.count; ++row) {
          const bool has_escapes =
              fields.may_have_escapes && bare[row].size() != fields[row].size();
          columns[column] +=
              has_escapes ? Unquote(fields[row], cursor.GetDialect(), scratch) : bare[row];
          columns[column] += '\n';
        }
      }
    }
    for (size_t column = 0; column < columns.size(); ++column)
      hear(table.ExplainType(column).value_or(""));
    return columns;
  } catch (const Error&) {
    // A refusal is a right answer. Any other exception ends the run.
    return std::nullopt;
  }
}

void Run(std::string_view input) {
  static const test::TempFolder kFolder;
  if (input.empty()) return;
  const auto choice = static_cast<uint8_t>(input[0]);
  const std::string path = kFolder.Write("input", input.substr(1));
  Options options = OptionsOf(choice);
  const auto whole = Read(path, options);
  // A file is cut into ranges only if it is longer than the ending that may hold notes.
  if (input.size() < 10'000) return;
  options.range_bytes = 100 + (choice * 7);
  Require(Read(path, options) == whole, "small ranges give the same cells");
}

}  // namespace
}  // namespace lakelet::csv

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::csv::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
