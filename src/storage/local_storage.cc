#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/error.h"
#include "storage/descriptor.h"
#include "storage/storage.h"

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

// Reads with pread: a mapped file that shrinks would kill the process.
class LocalFile final : public InputFile {
 public:
  LocalFile(std::string path, Descriptor file, FileVersion version)
      : path_(std::move(path)), file_(std::move(file)), version_(version) {}

  const std::string& Path() const override { return path_; }
  FileVersion Version() const override { return version_; }

  void ReadAt(uint64_t offset, std::span<char> out) const override {
    if (file_.ReadAt(offset, out, path_) < out.size()) throw Changed();
  }

  void CheckUnchanged() const override {
    const FileVersion now = VersionOf(StatusOf(file_, path_));
    if (now != version_ && now.size <= version_.size) throw Changed();
  }

 private:
  Error Changed() const {
    return {ErrorKind::kIo,
            "'{}' changed while it was being read. Try again when its writer has finished", path_};
  }

  std::string path_;
  Descriptor file_;
  FileVersion version_;
};

class Local final : public Storage {
 public:
  std::unique_ptr<InputFile> Open(const std::string& path) override {
    // O_NONBLOCK keeps a named pipe with no writer from blocking the call.
    Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (file.Number() < 0) throw SystemError(errno, "open", path);
    const struct stat status = StatusOf(file, path);
    if (!S_ISREG(status.st_mode)) {
      throw Error(ErrorKind::kIo, "Cannot read '{}': it is {}", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    return std::make_unique<LocalFile>(path, std::move(file), VersionOf(status));
  }
};

}  // namespace

Storage& LocalStorage() {
  static Local storage;
  return storage;
}

}  // namespace lakelet::storage
