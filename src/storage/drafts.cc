#include "storage/drafts.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::storage {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw SystemError(error.value(), "write", path.string());
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

// Such a path leads to a file that another process holds open, and will go on writing to.
bool NamesADescriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

// Returns whether there is an old file.
bool InheritAccess(const std::string& draft, const std::string& target) {
  struct stat old{};
  if (stat(target.c_str(), &old) != 0) return false;
  const bool has_group = chown(draft.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(draft.c_str(), geteuid(), old.st_gid) == 0;
  // A file system without permissions refuses. What one group could do, another must not.
  chmod(draft.c_str(), old.st_mode & (has_group ? 0777 : 0707));
  return true;
}

}  // namespace

Drafts::~Drafts() {
  folders_.clear();
  if (is_published_) return;
  for (const fs::path& folder : std::views::reverse(new_folders_)) rmdir(folder.c_str());
}

const ScratchFolder& Drafts::FolderFor(const fs::path& target) {
  const fs::path parent = target.parent_path();
  struct stat status{};
  if (stat(parent.c_str(), &status) != 0) throw SystemError(errno, "create", target.string());
  ScratchFolder::RemoveAbandoned(parent);
  return folders_.try_emplace(status.st_dev, parent).first->second;
}

std::string Drafts::Add(const std::string& path) {
  if (NamesADescriptor(path)) return path;
  if (struct stat old{}; stat(path.c_str(), &old) == 0) {
    if (S_ISDIR(old.st_mode)) throw SystemError(EISDIR, "write", path);
    if (!S_ISREG(old.st_mode)) return path;
    if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
      throw SystemError(errno, "write", path);
    }
  }
  const fs::path target = Resolved(path);
  const std::scoped_lock lock(mutex_);
  const fs::path& folder = FolderFor(target).Path();
  // The last part keeps a half-written file out of other programs' globs.
  return drafts_[target] =
             folder / fmt::format("{}{}.tmp", count_++, fs::path(path).extension().string());
}

void Drafts::Delete(const std::string& path) {
  const fs::path file = fs::absolute(path);
  const std::string name = Resolved(file.parent_path()) / file.filename();
  const std::scoped_lock lock(mutex_);
  drafts_.erase(name);
  doomed_.insert(name);
}

void Drafts::NoteNewFolder(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  new_folders_.insert(Resolved(path));
}

void Drafts::Publish() {
  const std::scoped_lock lock(mutex_);
  Storage& storage = LocalStorage();
  std::set<std::string> replaced;
  std::vector<std::string> files;
  for (const auto& [target, draft] : drafts_) {
    if (InheritAccess(draft, target)) replaced.insert(target);
    files.push_back(draft);
    doomed_.erase(target);
  }
  if (!replaced.empty() || !doomed_.empty()) storage.Sync(files);

  const auto uninterrupted = ScratchFolder::DelayRemoval();
  std::vector<std::string> added;
  try {
    // New names come first, since only they can need room on the disk and be taken back.
    for (const bool replacing : {false, true}) {
      for (const auto& [target, draft] : drafts_) {
        if (replaced.contains(target) != replacing) continue;
        if (std::rename(draft.c_str(), target.c_str()) != 0) {
          throw SystemError(errno, "write", target);
        }
        if (!replacing) added.push_back(target);
      }
    }
  } catch (const Error&) {
    for (const std::string& path : added) unlink(path.c_str());
    throw;
  }
  is_published_ = true;
  if (doomed_.empty()) return;
  std::set<std::string> parents;
  for (const auto& [target, draft] : drafts_) parents.insert(fs::path(target).parent_path());
  for (const fs::path& folder : new_folders_) parents.insert(folder.parent_path());
  storage.Sync(std::vector(parents.begin(), parents.end()));
  for (const std::string& path : doomed_) storage.Delete(path);
}

}  // namespace lakelet::storage
