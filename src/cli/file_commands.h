#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/program.h"
#include "operations/file_host.h"
#include "operations/file_report.h"

// What `inspect`, `check` and `summarize` have in common.
namespace lakelet::cli {

// Adds --csv, whose values make an `operations::CsvOptions`.
void AddCsvOption(const Command& command, std::vector<std::string>& settings);

operations::FileHost FileHostOf(Program& program,
                                const std::vector<std::string>& csv_settings = {});

// Prints `row(index)` for each file, in any format but the table. JSON leaves out the keys that do
// not apply to a file, so that only a broken one has `error`.
void PrintFileReport(const Program& program, const std::vector<render::Column>& columns,
                     size_t files, const std::function<operations::ReportRow(size_t)>& row);

}  // namespace lakelet::cli
