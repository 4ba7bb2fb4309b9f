#include "cli/file_commands.h"

#include "cli/console.h"
#include "cli/signals.h"

namespace lakelet::cli {
namespace {

constexpr size_t kOutputBytes = 64 << 10;

}  // namespace

void AddCsvOption(const Command& command, std::vector<std::string>& settings) {
  command.Add("--csv", settings, "An option of read_csv, such as null_padding=true. Repeatable")
      .ValueName("NAME=VALUE");
}

operations::FileHost FileHostOf(Program& program, const std::vector<std::string>& csv_settings) {
  return {.database = [&program]() -> const engine::Database& { return program.Database(); },
          .threads = program.Threads(),
          .on_notice = WriteMessage,
          .throw_if_stopped = ThrowIfStopped,
          .csv = operations::CsvOptions(csv_settings)};
}

void PrintFileReport(const Program& program, const std::vector<render::Column>& columns,
                     size_t files, const std::function<operations::ReportRow(size_t)>& row) {
  const render::Format format = program.Options().format;
  if (format != render::Format::kJson && format != render::Format::kJsonLines) {
    render::Rows rows(columns);
    for (size_t index = 0; index < files; ++index) rows.Add(row(index));
    return program.Print(rows);
  }
  const bool is_array = format == render::Format::kJson;
  std::string text = is_array ? "[\n" : "";
  for (size_t index = 0; index < files; ++index) {
    text += operations::JsonObject(columns, row(index));
    text += is_array && index + 1 < files ? ",\n" : "\n";
    if (text.size() < kOutputBytes) continue;
    WriteOutput(text);
    text.clear();
  }
  WriteOutput(text + (is_array ? "]\n" : ""));
}

}  // namespace lakelet::cli
