#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "cli/chart_options.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "cli/shell.h"
#include "cli/text_file.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  std::optional<std::string> sql;
  std::optional<std::string> file;
  ChartArguments chart;
};

// No statement is a single word with a dot in it.
void RefuseFileName(const std::string& sql) {
  std::error_code ignored;
  if (sql.find('.') == std::string::npos || sql.find_first_of(" \t\n'\"(") != std::string::npos ||
      !std::filesystem::is_regular_file(sql, ignored)) {
    return;
  }
  throw Error(
      ErrorKind::kUsage,
      "'{0}' is a file, and not SQL. To run it, pass -f {0}. To query it, pass \"FROM '{0}'\"",
      sql);
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  CheckChartArguments(arguments.chart);
  if (!arguments.sql && !arguments.file && !arguments.chart.kind && isatty(STDIN_FILENO) != 0) {
    RunShell(program);
    return ExitStatus::kDone;
  }
  if (arguments.sql) RefuseFileName(*arguments.sql);
  const std::string sql =
      arguments.sql ? *arguments.sql : ReadTextFile(arguments.file.value_or("-"));
  program.Session(/*for_users_sql=*/true).ExecuteScript(sql, [&](engine::Result& result) {
    if (arguments.chart.kind && result.ReturnsRows()) return PrintChart(result, arguments.chart);
    program.PrintResult(result);
  });
  return ExitStatus::kDone;
}

}  // namespace

void AddSql(Command program) {
  const Command command = program.Subcommand(
      "sql", "Run SQL from an argument, a file, standard input or a shell",
      {R"(lakelet sql "SELECT city, max(temp) FROM 'm.csv' GROUP BY city")",
       "lakelet sql -f report.sql --format csv > report.csv",
       R"(lakelet sql "SELECT temp FROM 'm.csv'" --chart histogram)",
       R"(echo "SELECT 42 AS answer" | lakelet sql --format json)", "lakelet sql"});
  auto& arguments = command.Keep<Arguments>();
  const Option sql = command.Add("SQL", arguments.sql, "Statements, separated by semicolons");
  command.Add("-f,--file", arguments.file, "Read the statements from a file")
      .ValueName("FILE")
      .Excludes(sql);
  AddChartOptions(command, arguments.chart);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
