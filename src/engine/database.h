#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace lakelet::engine {

// An option that is empty or zero takes its default.
struct DatabaseOptions {
  std::string home;          // LAKELET_HOME, or else `lakelet` in the user's data folder
  size_t threads = 0;        // one for each core
  std::string memory_limit;  // such as "4GB"; 80% of the machine's memory
  std::string temp_dir;      // where a private folder for spill files goes; the system's
};

// The engine: threads, memory and tables, shared by any number of sessions on any threads. Sessions
// and results keep alive what they need of it, so it may be destroyed before them.
class Database {
 public:
  // Creates nothing on disk.
  explicit Database(DatabaseOptions options = {});

  // With the defaults filled in, except for the memory limit.
  const DatabaseOptions& Options() const;

  // Closes the catalogs and their files, but frees no memory, which is quicker than the destructor.
  // For a process that has destroyed its sessions, and will end without running destructors.
  void CloseForExit();

  // For the engine's own adapters, which may also lend out a database that is running.
  struct Impl;
  explicit Database(Impl& borrowed) : impl_(std::shared_ptr<Impl>(), &borrowed) {}
  Impl& Internals() const { return *impl_; }

 private:
  friend class Session;

  std::shared_ptr<Impl> impl_;
};

}  // namespace lakelet::engine
