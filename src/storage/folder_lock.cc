#include "storage/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/error.h"

namespace lakelet::storage {
namespace {

Descriptor OpenFolder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (folder.Number() < 0 && errno != ENOENT) throw SystemError(errno, "open", path);
  return folder;
}

// The lock's last holder may have removed the folder.
bool IsStillAt(const Descriptor& folder, const std::string& path) {
  struct stat held{};
  struct stat named{};
  return fstat(folder.Number(), &held) == 0 && lstat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

std::optional<Descriptor> TryLockFolder(const std::string& path) {
  Descriptor folder = OpenFolder(path);
  if (folder.Number() < 0) return std::nullopt;
  if (flock(folder.Number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return std::nullopt;
    throw SystemError(errno, "lock", path);
  }
  if (!IsStillAt(folder, path)) return std::nullopt;
  return folder;
}

Descriptor CreateLockedFolder(const std::string& path) {
  // Until it is locked, another process can take it for abandoned and remove it.
  while (true) {
    if (mkdir(path.c_str(), S_IRWXU) != 0) {
      throw SystemError(errno, "write in", path.substr(0, path.rfind('/')));
    }
    try {
      Descriptor folder = OpenFolder(path);
      // On a file system without locks, nobody else gets one either.
      while (flock(folder.Number(), LOCK_EX) != 0 && errno == EINTR) {
      }
      if (IsStillAt(folder, path)) return folder;
    } catch (const Error&) {
      rmdir(path.c_str());
      throw;
    }
  }
}

}  // namespace lakelet::storage
