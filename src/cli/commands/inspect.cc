#include "operations/inspect.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/file_commands.h"
#include "cli/inspect_text.h"
#include "contract/odcs.h"
#include "render/escape.h"

namespace lakelet::cli {
namespace {

using operations::Inspection;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> csv;
  operations::InspectOptions options;
  bool contract = false;
};

void PrintContract(const std::vector<Inspection>& files) {
  for (const Inspection& file : files) {
    if (!file.error.empty()) throw Error(ErrorKind::kInvalidData, "{}", file.error);
  }
  const std::vector<operations::SchemaGroup> groups = GroupBySchema(files);
  if (groups.size() > 1) {
    throw Error(ErrorKind::kInvalidData,
                "'{}' and '{}' have different schemas. Name one file to draft the contract from",
                groups[0].files[0]->path, groups[1].files[0]->path);
  }
  const std::string name = std::filesystem::path(files[0].path).filename();
  WriteOutput(contract::DraftContract(*files[0].schema, name.substr(0, name.find('.', 1)),
                                      files[0].csv.has_value()));
}

void PrintText(const std::vector<Inspection>& files, const operations::InspectOptions& options) {
  const bool is_one = files.size() == 1;
  if (is_one || options.columns || options.row_groups || options.metadata) {
    for (const Inspection& file : files) {
      if (file.error.empty()) WriteOutput(DescribeFile(file, options) + (is_one ? "" : "\n"));
    }
  }
  if (!is_one) WriteOutput(DescribeFiles(files));
  for (const Inspection& file : files) {
    if (!file.error.empty()) WriteMessage(render::PrintableLine(file.error));
  }
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  const std::vector<Inspection> files =
      Inspect(arguments.files, arguments.options, FileHostOf(program, arguments.csv));
  if (arguments.contract) {
    PrintContract(files);
  } else if (program.Options().format == render::Format::kTable) {
    PrintText(files, arguments.options);
  } else {
    operations::InspectReport report(arguments.options);
    PrintFileReport(program, report.Columns(), files.size(),
                    [&](size_t index) { return report.Row(files[index]); });
  }
  const bool all_read = std::ranges::all_of(files, &std::string::empty, &Inspection::error);
  return all_read ? ExitStatus::kDone : ExitStatus::kFailed;
}

}  // namespace

void AddInspect(Command program) {
  const Command command = program.Subcommand(
      "inspect", "Show the schema and size of files, from Parquet's footer alone",
      {"lakelet inspect orders.parquet", "lakelet inspect orders.parquet --columns --metadata",
       "lakelet inspect landing/    # totals, and the files grouped by schema",
       "lakelet inspect orders.parquet --contract > orders.yaml"});
  auto& arguments = command.Keep<Arguments>();
  operations::InspectOptions& options = arguments.options;
  command.Add("FILE", arguments.files, "Parquet, CSV or Excel files, folders or globs").Required();
  const Option draft =
      command.Flag("--contract", arguments.contract, "Draft a contract for `lakelet check`");
  command
      .Flag("--columns", options.columns, "Each column's size, codec, encodings, nulls and bounds")
      .Excludes(draft);
  command.Flag("--row-groups", options.row_groups, "The same for each row group").Excludes(draft);
  command.Flag("--metadata", options.metadata, "The writer, and its keys and values")
      .Excludes(draft);
  AddCsvOption(command, arguments.csv);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
