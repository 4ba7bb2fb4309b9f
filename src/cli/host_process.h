#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/python_host.h"
#include "storage/scratch_folder.h"

namespace lakelet::cli {

// The Python host in one of its roles, with what it prints passed on to the user.
class HostProcess {
 public:
  HostProcess(const std::string& temp_dir, const std::vector<std::string>& arguments,
              const std::map<std::string, std::string>& variables = {});

  // Waits up to `patience` for it to print. Returns its exit status once it has ended.
  std::optional<int> Poll(std::chrono::milliseconds patience);

  void Stop() { process_->Stop(); }

 private:
  storage::ScratchFolder folder_;
  std::unique_ptr<jobs::Process> process_;
  std::string line_;
};

}  // namespace lakelet::cli
