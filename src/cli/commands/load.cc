#include "operations/load.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/file_commands.h"
#include "render/escape.h"
#include "render/quantity.h"
#include "render/rows.h"

namespace lakelet::cli {
namespace {

ExitStatus Run(Program& program, const operations::LoadRequest& request,
               const std::vector<std::string>& csv) {
  const operations::LoadSummary done = Load(program.Session(), request, FileHostOf(program, csv));
  if (program.Options().format == render::Format::kTable) {
    WriteOutput(render::PrintableLine(fmt::format(
                    "Loaded {} from {} into {}; skipped {} loaded before",
                    render::Quantity(done.rows, "row"), render::Quantity(done.loaded_files, "file"),
                    request.table, render::Quantity(done.skipped_files, "file"))) +
                '\n');
  } else {
    render::Rows figures({{"rows", "BIGINT", true},
                          {"loaded_files", "BIGINT", true},
                          {"skipped_files", "BIGINT", true}});
    figures.Add({done.rows, done.loaded_files, done.skipped_files});
    program.Print(figures);
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddLoad(Command program) {
  const Command command =
      program.Subcommand("load", "Load files into a Delta table in one commit, each file only once",
                         {"lakelet load 'landing/*.parquet' --into ./orders --contract orders.yaml",
                          "lakelet load day1.csv day2.csv --into sales.orders"});
  auto& request = command.Keep<operations::LoadRequest>();
  command.Add("FILE", request.files, "Parquet, CSV, Excel or JSON files, folders or globs")
      .Required();
  command.Add("--into", request.table, "A name in the catalog, or a path with a slash in it")
      .ValueName("TABLE")
      .Required();
  const Option like =
      command.Add("--like", request.contract.like, "A file whose names and types all must have")
          .ValueName("FILE");
  command.Add("--contract", request.contract.contract, "A contract that every file must meet")
      .ValueName("FILE")
      .Excludes(like);
  command
      .Add("--table", request.contract.table, "Which of the contract's tables, if it has several")
      .ValueName("NAME")
      .Excludes(like);
  command.Flag("--merge-schema", request.merge_schema,
               "Add new columns, and leave missing ones NULL");
  command.Flag("--force", request.force, "Load the files even if they were loaded before");
  auto& csv = command.Keep<std::vector<std::string>>();
  AddCsvOption(command, csv);
  command.OnRun([&request, &csv](Program& running) { return Run(running, request, csv); });
}

}  // namespace lakelet::cli
