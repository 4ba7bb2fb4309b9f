#include "jobs/python_host.h"

#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "jobs/carried_files.h"
#include "storage/storage.h"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS has no header for it

namespace lakelet::jobs {

// The host notes which interpreter it is, since the `python3` on the PATH is often a slow shim.
std::string PythonHost::Python() const {
  storage::Storage& disk = storage::LocalStorage();
  if (disk.Examine(folder_ + "/python")) return disk.ReadAll(folder_ + "/python");
  const char* chosen = std::getenv("LAKELET_PYTHON");
  return chosen != nullptr && *chosen != '\0' ? chosen : "python3";
}

std::unique_ptr<Process> PythonHost::Start(const std::vector<std::string>& arguments,
                                           const std::map<std::string, std::string>& variables) {
  if (const std::scoped_lock lock(mutex_); !is_unpacked_) {
    std::filesystem::remove_all(folder_);
    for (const auto& [name, bytes] : CarriedFiles()) {
      const std::filesystem::path path = std::filesystem::path(folder_) / name;
      storage::LocalStorage().CreateFolders(path.parent_path());
      storage::LocalStorage().Create(path, bytes);
    }
    is_unpacked_ = true;
  }

  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (!name.starts_with("DATABRICKS_") && name != "SPARK_REMOTE" && !variables.contains(name))
      environment.emplace_back(text);
  }
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);

  std::vector<std::string> command = {Python(), "-u", "-X", "utf8", folder_ + "/host/start.py"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  try {
    return std::make_unique<Process>(command, environment);
  } catch (const Error& error) {
    throw Error(error.Kind(), "{}. Install Python 3.10 or later, or name one in LAKELET_PYTHON",
                error.what());
  }
}

}  // namespace lakelet::jobs
