#pragma once

#include <string_view>

#include "csv/head.h"
#include "csv/options.h"

namespace lakelet::csv {

// Splits the start of a file in the dialect that makes it most like a table, among those that the
// options leave open.
Head SplitInBestDialect(std::string_view text, bool ends_file, const Options& options);

}  // namespace lakelet::csv
