#include "table/summarize.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/program.h"

namespace lakelet::cli {
namespace {

constexpr uint64_t kMostDecimals = 38;

struct Arguments {
  std::vector<std::string> files;
  table::SummarizeOptions options;
  std::optional<uint64_t> decimals;
};

ExitStatus Run(Program& program, Arguments arguments) {
  std::ranges::replace(arguments.files, "-", "/dev/stdin");
  const table::Source source = table::OpenFiles(program.Session(), arguments.files);
  table::SummarizeOptions& options = arguments.options;
  options.decimals = arguments.decimals;
  const bool counts_groups = !options.categories.empty() && options.summaries.empty();
  if (options.values.empty() && !counts_groups) {
    for (const render::Column& column : source.columns) options.values.push_back(column.name);
  }
  engine::Result result = program.Session().Execute(table::SummarizeSql(source, options));
  program.Print(result);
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
  command.Add("FILE", arguments.files, "CSV, Parquet or JSON files, or globs").Required();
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
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
