#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "storage/descriptor.h"
#include "storage/storage.h"
#include "storage/watched_file.h"

namespace lakelet::storage {
namespace {

struct stat StatusOf(const Descriptor& file, const std::string& path) {
  struct stat status{};
  if (fstat(file.Number(), &status) != 0) throw SystemError(errno, "examine", path);
  return status;
}

FileVersion VersionOf(const struct stat& status) {
#ifdef __APPLE__
  const timespec& modified = status.st_mtimespec;
#else
  const timespec& modified = status.st_mtim;
#endif
  return {.size = static_cast<uint64_t>(status.st_size),
          .modified_ns = (modified.tv_sec * 1'000'000'000) + modified.tv_nsec,
          .id = status.st_ino};
}

Descriptor OpenOrThrow(const std::string& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (file.Number() < 0) throw SystemError(errno, (flags & O_CREAT) != 0 ? "create" : "open", path);
  return file;
}

void SyncToDisk(const Descriptor& file, const std::string& path) {
#ifdef __APPLE__
  if (fcntl(file.Number(), F_FULLFSYNC) == 0) return;  // its fsync stops at the drive's cache
#endif
  if (fsync(file.Number()) != 0) throw SystemError(errno, "sync", path);
}

// Sends bytes on their way to the disk, where the system can. A size of zero means all of them.
void StartWriting([[maybe_unused]] const Descriptor& file, [[maybe_unused]] uint64_t offset,
                  [[maybe_unused]] uint64_t size) {
#ifdef __linux__
  sync_file_range(file.Number(), static_cast<off_t>(offset), static_cast<off_t>(size),
                  SYNC_FILE_RANGE_WRITE);
#endif
}

// Lets the system read further ahead of a scan, where it can.
void ExpectLongReads([[maybe_unused]] const Descriptor& file, [[maybe_unused]] uint64_t size) {
#ifdef __linux__
  constexpr uint64_t kLongFile = uint64_t{16} << 20;
  if (size > kLongFile) posix_fadvise(file.Number(), 0, 0, POSIX_FADV_SEQUENTIAL);
#endif
}

// Reads with pread: a mapped file that shrinks would kill the process.
class LocalFile final : public InputFile {
 public:
  LocalFile(std::string path, Descriptor file, FileVersion version)
      : path_(std::move(path)), file_(std::move(file)), version_(version) {
    ExpectLongReads(file_, version_.size);
  }

  const std::string& Path() const override { return path_; }
  FileVersion Version() const override { return version_; }

  void ReadAt(uint64_t offset, std::span<char> out) const override {
    if (file_.ReadAt(offset, out, path_) < out.size()) throw ChangedWhileRead(path_);
  }

  void CheckUnchanged() const override {
    const FileVersion now = VersionOf(StatusOf(file_, path_));
    if (now != version_ && now.size <= version_.size) throw ChangedWhileRead(path_);
  }

 private:
  std::string path_;
  Descriptor file_;
  FileVersion version_;
};

class LocalOutput final : public OutputFile {
 public:
  explicit LocalOutput(const std::string& path)
      : path_(path), file_(OpenOrThrow(path, O_WRONLY | O_CREAT | O_EXCL)) {}

  void Append(std::string_view bytes) override {
    file_.WriteAt(size_, bytes, path_);
    size_ += bytes.size();
    // The disk works while more is made, so the sync at the end has little left to wait for.
    if (size_ - sent_ < kSendBytes) return;
    StartWriting(file_, sent_, size_ - sent_);
    sent_ = size_;
  }

 private:
  static constexpr uint64_t kSendBytes = uint64_t{8} << 20;

  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
  uint64_t sent_ = 0;
};

class Local final : public Storage {
 public:
  std::unique_ptr<InputFile> Open(const std::string& path) override {
    // O_NONBLOCK keeps a named pipe with no writer from blocking the call.
    Descriptor file = OpenOrThrow(path, O_RDONLY | O_NONBLOCK);
    const struct stat status = StatusOf(file, path);
    if (!S_ISREG(status.st_mode)) {
      throw Error(ErrorKind::kIo, "Cannot read '{}': it is {}", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    return std::make_unique<LocalFile>(path, std::move(file), VersionOf(status));
  }

  std::optional<FileVersion> Examine(const std::string& path) override {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) return VersionOf(status);
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw SystemError(errno, "examine", path);
  }

  std::vector<FolderEntry> List(const std::string& folder) override {
    std::vector<FolderEntry> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code vanished;
      EntryKind kind = EntryKind::kOther;
      if (!entry->is_symlink(vanished)) {
        if (entry->is_regular_file(vanished)) kind = EntryKind::kFile;
        if (entry->is_directory(vanished)) kind = EntryKind::kFolder;
      }
      entries.push_back({entry->path().filename().string(), kind});
    }
    if (error && error.value() != ENOENT && error.value() != ENOTDIR) {
      throw SystemError(error.value(), "list", folder);
    }
    return entries;
  }

  std::vector<std::string> CreateFolders(const std::string& folder) override {
    std::vector<std::string> created;
    if (Examine(folder)) return created;
    const std::string parent = std::filesystem::path(folder).parent_path().string();
    if (!parent.empty() && parent != folder) created = CreateFolders(parent);
    if (mkdir(folder.c_str(), 0777) == 0) {
      created.push_back(folder);
    } else if (errno != EEXIST) {
      throw SystemError(errno, "create the folder", folder);
    }
    return created;
  }

  // A rename would overwrite a rival, and O_EXCL on the final name would show half a file.
  bool PutIfAbsent(const std::string& path, std::string_view bytes) override {
    const std::string folder = (std::filesystem::path(path).parent_path() / ".").string();
    const std::string temporary = fmt::format("{}{}.tmp", folder, UuidText(RandomUuid()));
    int failure = 0;
    try {
      const Descriptor file = OpenOrThrow(temporary, O_WRONLY | O_CREAT | O_EXCL);
      file.WriteAt(0, bytes, path);
      SyncToDisk(file, path);
      if (link(temporary.c_str(), path.c_str()) != 0) failure = errno;
    } catch (const Error&) {
      unlink(temporary.c_str());
      throw;
    }
    unlink(temporary.c_str());
    if (failure == EEXIST) return false;
    if (failure != 0) throw SystemError(failure, "publish, by a hard link,", path);
    SyncToDisk(OpenOrThrow(folder, O_RDONLY), folder);
    return true;
  }

  std::unique_ptr<OutputFile> CreateStream(const std::string& path) override {
    return std::make_unique<LocalOutput>(path);
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (rename(from.c_str(), to.c_str()) != 0) throw SystemError(errno, "rename", from);
  }

  void Sync(std::span<const std::string> paths) override {
    // Starting all the writes first lets one journal commit serve every file.
    for (const std::string& path : paths) StartWriting(OpenOrThrow(path, O_RDONLY), 0, 0);
    // Syncs that wait at the same time share one flush of the disk.
    ParallelFor(paths.size(), std::clamp<size_t>(paths.size() / 16, 1, 16),
                [&](size_t i, size_t /*worker*/) {
                  SyncToDisk(OpenOrThrow(paths[i], O_RDONLY), paths[i]);
                });
  }

  bool Delete(const std::string& path) override {
    if (std::remove(path.c_str()) == 0) return true;
    if (errno == ENOENT || errno == ENOTEMPTY || errno == EEXIST) return false;
    throw SystemError(errno, "delete", path);
  }
};

}  // namespace

Storage& LocalStorage() {
  static Local storage;
  return storage;
}

}  // namespace lakelet::storage
