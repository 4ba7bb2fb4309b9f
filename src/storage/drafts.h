#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "storage/scratch_folder.h"

namespace lakelet::storage {

// The user's output files, written out of sight. Until Publish nothing is changed, so a failure or
// a kill leaves no part of a new file, and each old one whole. Callable from any thread.
class Drafts {
 public:
  Drafts() = default;
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts();

  // Where to write the file that is to be at `path`: a free name with the same extension. That is
  // `path` itself if it is a pipe or a device. Throws if `path` could not be written.
  std::string Add(const std::string& path);

  // Has Publish delete a file, unless a draft takes its place.
  void Delete(const std::string& path);

  // Tells of a folder that was made for the drafts, and that goes if they are not published.
  void NoteNewFolder(const std::string& path);

  // Gives each draft its name in one step, and the permissions of the file that it replaces. No old
  // file goes before the drafts are safe from a power loss.
  void Publish();

 private:
  const ScratchFolder& FolderFor(const std::filesystem::path& target);

  std::mutex mutex_;
  std::map<dev_t, ScratchFolder> folders_;     // a file is renamed only within its file system
  std::map<std::string, std::string> drafts_;  // by target, with links resolved
  std::set<std::string> doomed_;
  std::set<std::filesystem::path> new_folders_;
  size_t count_ = 0;
  bool is_published_ = false;
};

}  // namespace lakelet::storage
