#include "server/file_path.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <mutex>

#include "base/error.h"
#include "catalog/mounts.h"
#include "server/api_error.h"
#include "server/limits.h"
#include "server/text.h"
#include "storage/scratch_folder.h"

namespace lakelet::server {
namespace {

namespace fs = std::filesystem;

constexpr size_t kNameBytes = 255;
constexpr size_t kPathBytes = 2048;
constexpr std::string_view kUnfinished = ".lakelet-upload-";

// Makes a look at a name and the move onto it one step, for this process.
std::mutex renaming;

std::string Parent(const std::string& path) {
  return fs::path(path).parent_path();
}

std::optional<FileStatus> StatusOf(const std::string& shown, const std::string& local) {
  struct stat status{};
  if (stat(local.c_str(), &status) != 0) return std::nullopt;
  const auto version = storage::LocalStorage().Examine(local);
  if (!version) return std::nullopt;
  const bool is_folder = S_ISDIR(status.st_mode);
  return FileStatus{shown, is_folder, is_folder ? 0 : version->size,
                    version->modified_ns / 1'000'000};
}

// `path`, or the nearest above it that exists.
std::string Existing(std::string path) {
  while (!fs::exists(path)) path = Parent(path);
  return path;
}

bool AreOnOneDisk(const std::string& first, const std::string& second) {
  struct stat here{};
  struct stat there{};
  return stat(first.c_str(), &here) == 0 && stat(second.c_str(), &there) == 0 &&
         here.st_dev == there.st_dev;
}

std::string TemporaryPath(const std::string& staging, const std::string& target) {
  const std::string folder = Existing(Parent(target));
  return fmt::format("{}/{}{}", AreOnOneDisk(staging, folder) ? staging : folder, kUnfinished,
                     RandomHex(16));
}

// Copies a file, or a folder with all that is in it, so that the copy survives a power loss.
void CopyDurably(const std::string& from, const std::string& to) {
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  std::vector<std::string> copies = {to};
  if (fs::is_directory(to)) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(to)) {
      if (!entry.is_symlink()) copies.push_back(entry.path());
    }
  }
  storage::LocalStorage().Sync(copies);
}

}  // namespace

std::string CleanPath(std::string_view path) {
  if (path.size() > kPathBytes) throw Invalid("A path can have at most {} bytes", kPathBytes);
  if (!path.starts_with('/')) throw Invalid("The path '{}' must start with a slash", path);
  std::string clean;
  for (const std::string& part : Split(path, '/')) {
    if (part == ".." || part.size() > kNameBytes || part.find('\0') != std::string::npos) {
      throw Invalid("The path {:?} cannot have '..', a NUL or a name of more than {} bytes", path,
                    kNameBytes);
    }
    if (!part.empty() && part != ".") clean += "/" + part;
  }
  return clean.empty() ? "/" : clean;
}

FilePath::FilePath(std::string shown, const std::string& root, std::string_view inside)
    : shown_(std::move(shown)), local_(root), is_root_(inside.size() <= 1) {
  for (const std::string& part : Split(inside, '/')) {
    if (part.empty()) continue;
    local_ += "/" + part;
    std::error_code absent;
    if (fs::is_symlink(local_, absent)) {
      throw ApiError(403, "PERMISSION_DENIED", "The path '{}' leads through a symbolic link",
                     shown_);
    }
  }
}

FilePath FilePath::Mounted(catalog::Catalog& names, std::string_view path) {
  if (path.starts_with("dbfs:")) path.remove_prefix(path.find(':') + 1);
  const std::string clean = CleanPath(path);
  const catalog::Mount mount = *catalog::FindMount(names, "dbfs:" + clean);
  return {clean, mount.root, mount.rest};
}

std::optional<FileStatus> FilePath::Status() const {
  return StatusOf(shown_, local_);
}

std::vector<FileStatus> FilePath::List() const {
  if (const auto status = Status(); status && !status->is_folder) return {*status};
  std::vector<FileStatus> children;
  for (const auto& [name, kind] : storage::LocalStorage().List(local_)) {
    if (kind == storage::EntryKind::kOther || name.starts_with(kUnfinished) ||
        storage::ScratchFolder::IsName(name)) {
      continue;
    }
    if (auto child = StatusOf((shown_ == "/" ? "" : shown_) + "/" + name, local_ + "/" + name))
      children.push_back(std::move(*child));
  }
  std::ranges::sort(children, {}, &FileStatus::path);
  return children;
}

void FilePath::CreateFolders(const std::string& folder) const {
  if (!fs::is_directory(Existing(folder)))
    throw Taken("A file already exists where '{}' needs a folder", shown_);
  std::vector<std::string> parents = storage::LocalStorage().CreateFolders(folder);
  for (std::string& created : parents) created = Parent(created);
  storage::LocalStorage().Sync(parents);
}

bool FilePath::Delete(bool recursive) const {
  if (is_root_) throw Invalid("'{}' is a root, and cannot be deleted", shown_);
  if (recursive) fs::remove_all(local_);
  if (!recursive && !storage::LocalStorage().Delete(local_)) return !Status();
  storage::LocalStorage().Sync(std::array{Parent(local_)});
  return true;
}

bool FilePath::MoveTo(const FilePath& target) const {
  if (is_root_ || target.local_.starts_with(local_ + "/"))
    throw Invalid("'{}' cannot be moved: it is a root, or holds '{}'", shown_, target.shown_);
  if (target.Status()) return false;
  const std::string folder = Parent(target.local_);
  target.CreateFolders(folder);
  if (AreOnOneDisk(local_, folder)) return target.TakeFrom(local_);

  const storage::ScratchFolder scratch(folder);
  const std::string copy = scratch.Path() / "copy";
  CopyDurably(local_, copy);
  return target.TakeFrom(copy) && Delete(/*recursive=*/true);
}

bool FilePath::TakeFrom(const std::string& local) const {
  const std::scoped_lock lock(renaming);
  if (Status()) return false;
  storage::LocalStorage().Rename(local, local_);
  storage::LocalStorage().Sync(std::array{Parent(local), Parent(local_)});
  return true;
}

Upload::Upload(const std::string& staging, FilePath target)
    : target_(std::move(target)),
      temporary_(TemporaryPath(staging, target_.Local())),
      file_(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (file_.Number() < 0) throw SystemError(errno, "create", target_.Shown());
}

Upload::~Upload() {
  unlink(temporary_.c_str());
}

void Upload::Write(std::string_view bytes) {
  if (size_ + bytes.size() > limits::kFileBytes)
    throw Invalid("A file can have at most {} bytes", limits::kFileBytes);
  file_.WriteAt(size_, bytes, target_.Shown());
  size_ += bytes.size();
}

bool Upload::Commit(bool overwrite) {
  storage::Storage& storage = storage::LocalStorage();
  const std::string folder = Parent(target_.Local());
  storage.Sync({&temporary_, 1});
  target_.CreateFolders(folder);
  {
    const std::scoped_lock lock(renaming);
    if (const auto old = target_.Status(); old && (old->is_folder || !overwrite)) return false;
    storage.Rename(temporary_, target_.Local());
  }
  storage.Sync({&folder, 1});
  return true;
}

}  // namespace lakelet::server
