#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "cli/program.h"
#include "operations/file_host.h"
#include "operations/file_report.h"

// What `inspect` and `check` have in common.
namespace lakelet::cli {

operations::FileHost FileHostOf(Program& program);

// Prints `row(index)` for each file, in any format but the table. JSON leaves out the keys that do
// not apply to a file, so that only a broken one has `error`.
void PrintFileReport(const Program& program, const std::vector<render::Column>& columns,
                     size_t files, const std::function<operations::ReportRow(size_t)>& row);

}  // namespace lakelet::cli
