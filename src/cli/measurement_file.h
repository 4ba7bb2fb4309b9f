#pragma once

#include <span>
#include <string>

#include "cli/program.h"
#include "generate/measurements.h"

namespace lakelet::cli {

// Generates measurements on the program's threads, showing progress, and says what it wrote. The
// path "-" is standard output. A file that could not be finished is removed.
void WriteMeasurementFile(Program& program, const std::string& path,
                          std::span<const generate::Station> stations,
                          generate::MeasurementOptions options);

}  // namespace lakelet::cli
