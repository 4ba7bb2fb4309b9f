#include "table/summarize.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/file_commands.h"

namespace lakelet::cli {
namespace {

constexpr uint64_t kMostDecimals = 38;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> csv;
  table::SummarizeOptions options;
  std::optional<uint64_t> decimals;
};

void PrintSummary(Program& program, Arguments arguments) {
  const operations::CsvOptions csv(arguments.csv);
  std::ranges::replace(arguments.files, "-", "/dev/stdin");
  arguments.options.decimals = arguments.decimals;
  engine::Result result = table::SummarizeFiles(program.Session(), program.Database().Options(),
                                                arguments.files, csv, arguments.options);
  program.Print(result);
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  try {
    PrintSummary(program, arguments);
  } catch (const Error& error) {
    throw Error(error.Kind(), "{}", operations::MessageWithoutSql(error));
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddSummarize(Command program) {
  const Command command = program.Subcommand(
      "summarize", "Summarize the columns of a file, by group",
      {"lakelet summarize m.csv --values temp --by city --summaries min,mean,max",
       "lakelet summarize 'orders/*.parquet' --decimals 2",
       "lakelet summarize m.csv --by city    # counts the rows of each city"});
  auto& arguments = command.Keep<Arguments>();
  table::SummarizeOptions& options = arguments.options;
  command.Add("FILE", arguments.files, "CSV, Parquet, Excel or JSON files, folders or globs")
      .Required();
  command.Add("--values", options.values, "The columns to summarize (default: all)")
      .CommaSeparated()
      .ValueName("A,B");
  command.Add("--by", options.categories, "The columns to group by")
      .CommaSeparated()
      .ValueName("A,B");
  command.Add("--summaries", options.summaries, "Any of these, between commas (default: all)")
      .CommaSeparated()
      .OneOf(table::SummaryNames());
  command.Add("--decimals", arguments.decimals, "Round to this many decimals")
      .Between(0, kMostDecimals);
  AddCsvOption(command, arguments.csv);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
