#include "cli/host_process.h"

#include "cli/console.h"
#include "render/escape.h"

namespace lakelet::cli {

HostProcess::HostProcess(const std::string& temp_dir, const std::vector<std::string>& arguments,
                         const std::map<std::string, std::string>& variables)
    : folder_(temp_dir),
      process_(jobs::PythonHost(folder_.Path() / "host").Start(arguments, variables)) {}

std::optional<int> HostProcess::Poll(std::chrono::milliseconds patience) {
  const std::optional<int> status = process_->Poll(patience, [this](std::string_view text) {
    for (const char c : text) {
      if (c != '\n') {
        line_ += c;
        continue;
      }
      // This one belongs with the server's own address.
      const std::string line = std::exchange(line_, "");
      line.starts_with("# JupyterLab") ? WriteOutput(render::Printable(line) + "\n")
                                       : WriteMessage(line);
    }
  });
  if (status && !line_.empty()) WriteMessage(std::exchange(line_, ""));
  return status;
}

}  // namespace lakelet::cli
