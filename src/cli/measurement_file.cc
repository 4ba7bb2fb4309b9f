#include "cli/measurement_file.h"

#include <fcntl.h>

#include <cerrno>
#include <chrono>

#include "base/error.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "render/quantity.h"
#include "storage/descriptor.h"
#include "storage/drafts.h"

namespace lakelet::cli {

void WriteMeasurementFile(Program& program, const std::string& path,
                          std::span<const generate::Station> stations,
                          generate::MeasurementOptions options) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<storage::Descriptor> file;
  storage::Drafts drafts;
  if (path != "-") {
    file.emplace(open(drafts.Add(path).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (file->Number() < 0) throw SystemError(errno, "create", path);
  }

  uint64_t size = 0;
  options.threads = program.Threads();
  generate::WriteMeasurements(stations, options, [&](std::string_view bytes, uint64_t rows) {
    ThrowIfStopped();
    file ? WriteAll(file->Number(), bytes, path) : WriteOutput(bytes);
    size += bytes.size();
    program.Watcher().SetProgress(static_cast<double>(rows) /
                                  static_cast<double>(options.rows + 1));
  });
  program.Watcher().SetProgress(std::nullopt);
  drafts.Publish();

  if (!file) return;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  WriteMessage(fmt::format("Wrote {} ({}) to {} in {:.2f} s", render::Quantity(options.rows, "row"),
                           render::ByteSize(size), path, took.count()));
}

}  // namespace lakelet::cli
