#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

namespace lakelet::storage {

// Deletes a folder and all that is in it. Of a link in it, only the link goes.
void DeleteTree(const std::string& folder);

// A hidden folder that only this user can read, and that is removed with all that is in it. If its
// process is killed, it is removed by the next that makes one beside it.
class ScratchFolder {
 public:
  // In `parent`, which is created if need be.
  explicit ScratchFolder(const std::filesystem::path& parent) : ScratchFolder(parent, NewName()) {}
  ScratchFolder(const std::filesystem::path& parent, const std::string& name);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& Path() const { return path_; }

  static std::string NewName();
  static bool IsName(std::string_view name);

  // Removes those in `parent` that killed processes left, unless this one has lately done so.
  static void RemoveAbandoned(const std::filesystem::path& parent);

  // For a program that is about to end without running destructors. No more can be made after it.
  // Callable from any thread.
  static void RemoveAll();

  // RemoveAll waits for as long as this is held.
  [[nodiscard]] static std::unique_lock<std::mutex> DelayRemoval();

 private:
  std::filesystem::path path_;
};

}  // namespace lakelet::storage
