#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "jobs/process.h"

namespace lakelet::jobs {

// Starts the Python package in host/, which runs a task, JupyterLab or a setup, and leaves no
// process behind. The program carries its files. Callable from any thread.
class PythonHost {
 public:
  // They are written into `folder` when they are first needed. The caller deletes it.
  explicit PythonHost(std::string folder) : folder_(std::move(folder)) {}

  // The process has this one's environment, less the variables that could lead it to a real
  // workspace, and plus `variables`. Throws Error.
  std::unique_ptr<Process> Start(const std::vector<std::string>& arguments,
                                 const std::map<std::string, std::string>& variables = {});

 private:
  std::string Python() const;

  const std::string folder_;
  std::mutex mutex_;
  bool is_unpacked_ = false;
};

}  // namespace lakelet::jobs
