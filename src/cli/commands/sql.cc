#include <fstream>
#include <iostream>
#include <iterator>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/program.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  std::optional<std::string> sql;
  std::optional<std::string> file;
};

std::string ReadSql(const Arguments& arguments) {
  if (arguments.sql) return *arguments.sql;
  if (!arguments.file) return {std::istreambuf_iterator(std::cin), {}};
  std::ifstream file(*arguments.file);
  if (!file) throw SystemError(errno, "open", *arguments.file);
  return {std::istreambuf_iterator(file), {}};
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  program.Session().ExecuteScript(ReadSql(arguments), [&](engine::Result& result) {
    if (result.ReturnsRows()) program.Print(result);
  });
  return ExitStatus::kDone;
}

}  // namespace

void AddSql(Command program) {
  const Command command =
      program.Subcommand("sql", "Run SQL",
                         {R"(lakelet sql "SELECT city, max(temp) FROM 'm.csv' GROUP BY city")",
                          "lakelet sql -f report.sql --format csv > report.csv"});
  auto& arguments = command.Keep<Arguments>();
  const Option sql = command.Add("SQL", arguments.sql, "Statements, separated by semicolons");
  command.Add("-f,--file", arguments.file, "Read the statements from a file")
      .ValueName("FILE")
      .Excludes(sql);
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
