#include "storage/watched_file.h"

#include <algorithm>

namespace lakelet::storage {
namespace {

constexpr uint64_t kEndBytes = 512;

// A file that grows all the time is never the same twice.
constexpr int kAttempts = 3;

class WatchedFile final : public InputFile {
 public:
  explicit WatchedFile(std::unique_ptr<InputFile> file) : file_(std::move(file)), end_(ReadEnd()) {}

  const std::string& Path() const override { return file_->Path(); }
  FileVersion Version() const override { return file_->Version(); }
  void ReadAt(uint64_t offset, std::span<char> out) const override { file_->ReadAt(offset, out); }

  void CheckUnchanged() const override {
    file_->CheckUnchanged();
    if (ReadEnd() != end_) throw ChangedWhileRead(Path());
  }

 private:
  std::string ReadEnd() const {
    std::string end(std::min(file_->Size(), kEndBytes), '\0');
    file_->ReadAt(file_->Size() - end.size(), end);
    return end;
  }

  std::unique_ptr<InputFile> file_;
  std::string end_;  // as it was at the opening
};

}  // namespace

std::unique_ptr<InputFile> OpenWatched(const std::string& path) {
  for (int attempt = 1;; ++attempt) {
    auto file = std::make_unique<WatchedFile>(LocalStorage().Open(path));
    if (attempt == kAttempts ||
        LocalStorage().Examine(path).value_or(file->Version()) == file->Version()) {
      return file;
    }
  }
}

Error ChangedWhileRead(const std::string& path) {
  return {ErrorKind::kIo,
          "'{}' changed while it was being read. Try again when its writer has finished", path};
}

}  // namespace lakelet::storage
