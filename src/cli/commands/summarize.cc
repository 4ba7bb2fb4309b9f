#include "table/summarize.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/file_commands.h"
#include "cli/signals.h"

namespace lakelet::cli {
namespace {

constexpr uint64_t kMostDecimals = 38;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> csv;
  table::SummarizeOptions options;
  std::optional<uint64_t> decimals;
};

// Like the program's own session, but a notice that several statements give is printed once.
class WatchedSession {
 public:
  explicit WatchedSession(Program& program)
      : watcher_(program.Watcher()),
        session_(program.Database(), {.on_notice = operations::WithoutRepeats(WriteMessage),
                                      .track_progress = CanShowStatus()}) {
    watcher_.Watch(&session_);
  }
  WatchedSession(const WatchedSession&) = delete;
  WatchedSession& operator=(const WatchedSession&) = delete;
  ~WatchedSession() { watcher_.Watch(nullptr); }

  engine::Session& Get() { return session_; }

 private:
  Watcher& watcher_;
  engine::Session session_;
};

void PrintSummary(Program& program, Arguments arguments) {
  const operations::CsvOptions csv(arguments.csv);
  WatchedSession session(program);
  ThrowIfStopped();
  std::ranges::replace(arguments.files, "-", "/dev/stdin");
  arguments.options.decimals = arguments.decimals;
  engine::Result result = table::SummarizeFiles(session.Get(), program.Database().Options(),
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
  command.Add("FILE", arguments.files, "CSV, Parquet or JSON files, folders or globs").Required();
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
