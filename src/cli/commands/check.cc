#include "operations/check.h"

#include <algorithm>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/file_commands.h"
#include "render/escape.h"
#include "render/quantity.h"

namespace lakelet::cli {
namespace {

using operations::FileCheck;
using operations::Verdict;
using render::PrintableLine;
using render::Quantity;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> csv;
  operations::ContractSource source;
  operations::CheckOptions options;
};

std::string Describe(const FileCheck& file) {
  std::string summary = file.error;
  if (summary.empty()) {
    summary = fmt::format("{}{} from the footer, {} from the data",
                          file.rows ? Quantity(*file.rows, "row") + "; " : "",
                          Quantity(file.from_footer, "rule"), file.from_data);
  }
  std::string text =
      PrintableLine(fmt::format("{} {}: {}", VerdictName(file.verdict), file.path, summary)) + '\n';
  for (const contract::Finding& finding : file.findings) {
    text += "  " + PrintableLine(operations::DescribeFinding(finding)) + '\n';
  }
  return text;
}

void PrintText(const std::vector<FileCheck>& files) {
  std::string text;
  for (const FileCheck& file : files) text += Describe(file);
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(files, verdict, &FileCheck::verdict);
  };
  if (files.size() > 1) {
    text += fmt::format("{} passed, {} failed, {} undecided, {} not read\n", count(Verdict::kPass),
                        count(Verdict::kFail), count(Verdict::kUndecided), count(Verdict::kError));
  }
  WriteOutput(text);
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  const contract::Policy& policy = arguments.options.policy;
  if (arguments.source.contract.empty() && arguments.source.like.empty() && !policy.min_rows &&
      policy.absent.empty()) {
    throw Error(ErrorKind::kUsage, "Say what to check: --contract, --like, --min-rows or --absent");
  }
  const operations::FileHost host = FileHostOf(program, arguments.csv);
  const std::vector<FileCheck> files =
      Check(arguments.files, LoadContract(arguments.source, host), arguments.options, host);
  if (program.Options().format == render::Format::kTable) {
    PrintText(files);
  } else {
    PrintFileReport(program, operations::CheckColumns(), files.size(),
                    [&](size_t index) { return CheckRow(files[index]); });
  }
  const bool all_pass = std::ranges::all_of(
      files, [](const FileCheck& file) { return file.verdict == Verdict::kPass; });
  return all_pass ? ExitStatus::kDone : ExitStatus::kFailed;
}

}  // namespace

void AddCheck(Command program) {
  const Command command = program.Subcommand(
      "check", "Check each file against a contract, from its footer where that is proof",
      {"lakelet check 'landing/*.parquet' --contract orders.yaml",
       "lakelet check landing/ --like good.parquet --min-rows 1"});
  auto& arguments = command.Keep<Arguments>();
  operations::ContractSource& source = arguments.source;
  operations::CheckOptions& options = arguments.options;
  contract::Policy& policy = options.policy;
  command.Add("FILE", arguments.files, "Parquet, CSV or Excel files, folders or globs").Required();
  const Option like =
      command.Add("--like", source.like, "A file with the right names and types").ValueName("FILE");
  command.Add("--contract", source.contract, "A contract in the Open Data Contract Standard")
      .ValueName("FILE")
      .Excludes(like);
  command.Add("--table", source.table, "Which of the contract's tables, if it has several")
      .ValueName("NAME")
      .Excludes(like);
  command.Add("--min-rows", policy.min_rows, "The fewest rows that a file may have");
  command.Add("--absent", policy.absent, "Columns that must not be there")
      .CommaSeparated()
      .ValueName("A,B");
  command.Flag("--allow-extra", policy.allow_extra, "Accept columns that are not listed");
  command.Flag("--allow-missing", policy.allow_missing,
               "Accept the lack of a column that is not required");
  command.Flag("--allow-unchecked", options.allow_unchecked,
               "Let a file pass despite rules that are not checked");
  command.Flag("--footer-only", options.footer_only,
               "Read no data, and leave undecided what needs it");
  command.Flag("--all-rules", options.all_rules, "List the rules that pass too");
  AddCsvOption(command, arguments.csv);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
